// The page's one websocket. It reconnects by itself, and says when it is down.

const SIGNED_OUT = 4401;
const SILENCE_MS = 40_000;
const SLOWEST_RETRY_MS = 5_000;

const status = document.getElementById("connection");
const listeners = new Map();
let socket, silence, retry;
let failures = 0;

/** Calls `listener` on connecting, and whenever there is news on the topic. */
export function listen(topic, listener) {
  if (!status) return; // no one is signed in
  if (!listeners.has(topic)) {
    listeners.set(topic, []);
    connectSoon(0);
  }
  listeners.get(topic).push(listener);
}

export function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function connectSoon(delay) {
  clearTimeout(retry);
  retry = setTimeout(connect, delay);
}

function connect() {
  hangUp();
  const address = new URL("/ws/live/", location.origin.replace("http", "ws"));
  for (const topic of listeners.keys()) address.searchParams.append("topic", topic);
  const run = document.querySelector("[data-run]")?.dataset.run;
  if (run) address.searchParams.set("run", run);
  socket = new WebSocket(address);
  socket.onopen = () => tell("connected");
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = ({ code }) => dropped(code);
  expectWord();
}

function hangUp() {
  clearTimeout(silence);
  if (!socket) return;
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
}

// After a laptop's sleep a socket can be dead without ever closing.
function expectWord() {
  clearTimeout(silence);
  silence = setTimeout(dropped, SILENCE_MS);
}

function dropped(code) {
  hangUp();
  if (code === SIGNED_OUT) return show("bad", "Signed out. Reload to sign in again.");
  show("bad", "Disconnected. Reconnecting…");
  connectSoon(Math.min(250 * 2 ** failures++, SLOWEST_RETRY_MS));
}

function receive({ news = {}, lines }) {
  failures = 0;
  expectWord();
  show("good", "Live");
  for (const [topic, mark] of Object.entries(news)) tell(topic, mark);
  if (lines) tell("log", lines);
}

function tell(topic, value) {
  for (const listener of listeners.get(topic) ?? []) listener(value);
}

function show(tone, words) {
  if (status.textContent !== words) Object.assign(status, { className: `connection ${tone}`, textContent: words });
}
