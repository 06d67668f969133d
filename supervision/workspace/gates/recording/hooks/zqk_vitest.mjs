// A Vitest reporter.
import shared from "./zqk_report.cjs";

const OUTCOMES = { pass: "passed", fail: "failed" };

export default class Reporter {
  onInit() {
    this.report = shared.openReport();
  }

  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => module.task));
  }

  // Vitest 2 calls only this, Vitest 4 only the other, and Vitest 3 both.
  onFinished(files = []) {
    if (!this.report) return;
    for (const file of files) this.add(file.filepath, file, []);
    this.report.end({ isolatesFiles: true });
    this.report = null;
  }

  add(file, task, titles) {
    const { state, errors = [] } = task.result || {};
    if (task.tasks) {
      if (errors.length) this.report.add(file, [], "broken", errors[0]);
      for (const inner of task.tasks) this.add(file, inner, [...titles, inner.name]);
    } else {
      const outcome = task.fails && state === "pass" ? "skipped" : OUTCOMES[state] || "skipped";
      this.report.add(file, titles, outcome, outcome === "failed" && errors[0]);
    }
  }
}
