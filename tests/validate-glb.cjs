// Called by validate-glb.sh, which installs the validator.
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

const SEVERITIES = ["error", "warning"];
const SHOWN_FOR_EACH_CODE = 3;

async function passes(path, showWarnings) {
  const { issues } = await validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: 0, writeTimestamp: false });
  console.log(`${path}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
  const seen = new Map();
  for (const { severity, code, pointer, message } of issues.messages) {
    seen.set(code, (seen.get(code) ?? 0) + 1);
    if (severity <= Number(showWarnings) && seen.get(code) <= SHOWN_FOR_EACH_CODE) {
      console.log(`  ${SEVERITIES[severity]} ${code} at ${pointer}: ${message}`);
    }
  }
  return issues.numErrors === 0;
}

async function main(args) {
  const paths = args.filter((arg) => arg !== "--warnings");
  if (paths.length === 0) {
    console.error("usage: validate-glb.sh [--warnings] FILE...");
    process.exitCode = 2;
  }
  for (const path of paths) {
    const passed = await passes(path, args.includes("--warnings")).catch((cause) => console.log(`${path}: ${cause}`));
    if (!passed) process.exitCode = 1;
  }
}

main(process.argv.slice(2));
