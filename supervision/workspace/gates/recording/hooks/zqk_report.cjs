// What the hooks written in JavaScript share.
"use strict";
const { openSync, writeSync, realpathSync, existsSync } = require("fs");
const path = require("path");
const settings = require("./settings.json");

const stringify = JSON.stringify; // tests replace globals with fakes
const only = new Map(Object.entries(settings.only || {}).map(([file, names]) => [path.join(settings.root, file), names]));

function reportPath(ending) {
  return path.join(__dirname, "reports", `${Date.now()}000000-${process.pid}.${ending}`);
}

function openReport() {
  const descriptor = openSync(reportPath("jsonl"), "w");
  return {
    add(file, titles, outcome, error) {
      const message = error ? `${error.name || "Error"}: ${error.message}`.slice(0, 1000) : "";
      const name = titles.filter(Boolean).join(" > ");
      writeSync(descriptor, stringify({ file: file || "", name, outcome, message }) + "\n");
    },
    end(facts = {}) {
      writeSync(descriptor, stringify({ end: true, ...facts }) + "\n");
    },
  };
}

// The names wanted in a file: none for all of it, and undefined where the file is not wanted.
function namesWantedIn(file) {
  return only.size ? only.get(file && existsSync(file) ? realpathSync(file) : file) : [];
}

module.exports = { settings, only, reportPath, openReport, namesWantedIn };
