// NODE_OPTIONS loads this into every node that a gate starts. Where that is a test runner, it asks for a report.
"use strict";
const fs = require("fs");
const path = require("path");
const { pathToFileURL } = require("url");
const { settings, only, reportPath, openReport, namesWantedIn } = require("./zqk_report.cjs");

const script = process.argv[1] || "";
const words = process.argv.slice(2);

const has = (pattern, among = words) => among.some((word) => pattern.test(word));
const escaped = (text) => text.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&");

function claim() {
  process.env.ZQK_RECORDING = __dirname;
}

// The programs that tests start then get the options that they would have had.
function leaveNodeOptions() {
  const rest = (process.env.NODE_OPTIONS || "").replace(settings.node_option, "").trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
}

function addArguments(added) {
  const end = process.argv.indexOf("--", 2);
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added);
}

function namePattern() {
  const wanted = [...only.values()];
  if (!only.size || wanted.some((names) => !names.length) || has(/^(-t|--testNamePattern|--test-name-pattern)/)) return [];
  return [`--testNamePattern=(${wanted.flat().map(escaped).join("|").replace(/ /g, "\\s+")})\\s*$`];
}

function jest() {
  claim();
  leaveNodeOptions();
  if (has(/^--(json|output-?[fF]ile|listTests|showConfig|version|help|clearCache|watch(All)?$)/)) return;
  const report = reportPath("json");
  fs.writeFileSync(report, ""); // left empty, it shows that Jest never finished
  addArguments(["--json", `--outputFile=${report}`, ...namePattern()]);
  if (settings.only && !has(/^(--bail|-b$)/)) addArguments(["--bail=0"]);
  if (only.size) addArguments([`--testPathIgnorePatterns=^(?!(${[...only.keys()].map(escaped).join("|")})$)`]);
}

// A reporter on the command line replaces those of the configuration, so they are named again.
// Null where they are more than plain names: the log is then the only record.
function configuredVitestReporters() {
  const named = words.map((word, index) => (/^(-c|--config)$/.test(words[index - 1]) ? word : word.split("--config=")[1]));
  const usual = fs.readdirSync(".").filter((name) => /^vite(st)?\.config\./.test(name));
  const files = [...named, ...usual].filter((file) => file && fs.existsSync(file));
  const text = files.map((file) => fs.readFileSync(file, "utf8")).join("\n");
  if (!/\breporters\b/.test(text)) return ["default"];
  const plain = text.match(/\breporters\s*:\s*(\[(\s*["'][\w-]+["']\s*,?)+\s*\]|["'][\w-]+["'])\s*[,}]/);
  return plain && plain[1].match(/[\w-]+/g);
}

function vitest() {
  claim();
  leaveNodeOptions();
  if (/^(bench|list|init)$/.test(words[0])) return;
  const reporters = has(/^--reporter/) ? [] : configuredVitestReporters();
  if (!reporters) return;
  reporters.push(path.join(__dirname, "zqk_vitest.mjs"));
  const files = [...only.keys()].map((file) => path.relative(".", file)).map((file) => file.replace(/^-+/, ""));
  process.argv.splice(/^(run|watch|dev|related)$/.test(words[0]) ? 3 : 2, 0, ...files);
  addArguments([...reporters.map((name) => `--reporter=${name}`), ...namePattern()]);
}

// Mocha takes one reporter only, so this listens to its runner, which is known by its first event.
function mocha() {
  const { prototype } = require("events");
  const emit = prototype.emit;
  prototype.emit = function (event) {
    if (event === "start" && this.suite && typeof this.runSuite === "function") {
      prototype.emit = emit;
      listenToMocha(this);
    }
    return emit.apply(this, arguments);
  };
}

function listenToMocha(runner) {
  claim();
  leaveNodeOptions();
  const report = openReport();
  const passed = new Map(); // held back, since a hook or a late error can still fail a test
  const add = (test, outcome, error) => report.add(test.file, test.titlePath(), outcome, error);
  if (settings.only) pruneMocha(runner.suite);
  runner.on("pass", (test) => passed.set(test, true));
  runner.on("pending", (test) => add(test, "skipped"));
  runner.on("fail", (test, error) => {
    const failed = test.type === "hook" ? test.ctx && test.ctx.currentTest : test;
    passed.delete(failed);
    if (failed) add(failed, "failed", error);
    else report.add(test.file, [], "broken", error);
  });
  runner.on("suite end", () => {
    passed.forEach((_, test) => add(test, "passed"));
    passed.clear();
  });
  runner.on("end", () => report.end());
}

function pruneMocha(suite) {
  suite.bail(false);
  suite.tests = suite.tests.filter((test) => {
    const names = namesWantedIn(test.file);
    return names && (!names.length || names.some((name) => test.title.trim().replace(/\s+/g, " ").endsWith(name)));
  });
  suite.suites.forEach(pruneMocha);
}

// Node has read its options by now, so it is started again with one more reporter.
function nodeRunner() {
  const given = [...process.execArgv, ...(process.env.NODE_OPTIONS || "").split(" ")];
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 18 || (major === 18 && minor < 17)) return;
  const added = [];
  if (!has(/^--test-reporter(=|$)/, given)) added.push(`--test-reporter=${major >= 23 ? "spec" : "tap"}`);
  if (!has(/^--test-reporter-destination/, given)) added.push("--test-reporter-destination=stdout");
  added.push(`--test-reporter=${pathToFileURL(path.join(__dirname, "zqk_node_reporter.mjs"))}`);
  added.push("--test-reporter-destination=stdout");
  claim();
  if (!only.size) leaveNodeOptions();
  const env = { ...process.env, ZQK_TEST_PARENT: String(process.pid) };
  const all = [...process.execArgv, ...added, ...process.argv.slice(1)];
  const { status, signal } = require("child_process").spawnSync(process.execPath, all, { stdio: "inherit", env });
  if (signal) process.kill(process.pid, signal);
  process.exit(status === null ? 1 : status);
}

function isLinter() {
  const name = path.basename(script).replace(/\.[cm]?js$/, "");
  return /node_modules/.test(script) && (settings.linters.includes(name) || (name === "tsc" && has(/^--noEmit$/)));
}

function main() {
  if (!require("worker_threads").isMainThread) return;
  if (process.env.ZQK_RECORDING === __dirname) {
    // Node's runner gives each file a process, and those that an extra run doesn't need end here.
    if (process.env.ZQK_TEST_PARENT && process.env.NODE_TEST_CONTEXT) {
      if (!namesWantedIn(script)) process.exit(0);
      delete process.env.ZQK_TEST_PARENT;
      leaveNodeOptions();
    }
  } else if (process.execArgv.includes("--test")) nodeRunner();
  else if (/[\\/](bin|\.bin)[\\/]jest(\.js)?$|react-scripts[\\/]scripts[\\/]test(\.js)?$/.test(script)) jest();
  else if (/[\\/]vitest(\.mjs)?$/.test(script)) vitest();
  else if (/[\\/]_?mocha(\.js)?$|[\\/]mocha[\\/]lib[\\/]cli/.test(script)) mocha();
  else if (settings.only && isLinter()) process.exit(0);
}

main();
