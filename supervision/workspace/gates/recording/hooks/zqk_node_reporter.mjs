// A reporter for node's test runner. It prints nothing.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import shared from "./zqk_report.cjs";

export default async function* (events) {
  const report = shared.openReport();
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const file = data.file?.startsWith("file:") ? fileURLToPath(data.file) : data.file;
    const failure = data.details?.error;
    const error = failure?.cause?.message ? failure.cause : failure;
    const isFile = data.nesting === 0 && resolve(data.name) === file;
    if (isFile || data.details?.type === "suite") {
      if (failure && failure.failureType !== "subtestsFailed") report.add(file, [], "broken", error);
    } else if (data.skip !== undefined || data.todo !== undefined) {
      report.add(file, titles.slice(0, data.nesting + 1), "skipped");
    } else {
      report.add(file, titles.slice(0, data.nesting + 1), failure ? "failed" : "passed", error);
    }
  }
  report.end({ isolatesFiles: true });
}
