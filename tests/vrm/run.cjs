// Called by vrm.sh. It serves the page and one avatar at a time to Chromium, and prints what the page finds.
const { readFileSync, writeFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { basename, join } = require("node:path");
const { parseArgs } = require("node:util");
const { chromium } = require("playwright-core");

const IMPORTS = {
  three: "/modules/three/build/three.module.js",
  "three/addons/": "/modules/three/examples/jsm/",
  "@pixiv/three-vrm": "/modules/@pixiv/three-vrm/lib/three-vrm.module.js",
};
const PAGE = `<link rel="icon" href="data:,"><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;
const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

function serve(files) {
  return createServer((request, response) => {
    const [, kind, ...rest] = new URL(request.url, "http://localhost").pathname.split("/");
    const path = { modules: join(process.env.NODE_PATH, ...rest), page: join(__dirname, ...rest), avatar: files[rest[0]] }[kind];
    response.setHeader("Content-Type", path ? "text/javascript" : "text/html");
    response.end(path ? readFileSync(path) : PAGE);
  });
}

async function passes(browser, address, number, { path, plain }, pictures) {
  const page = await browser.newPage();
  const findings = [];
  page.on("console", (message) => {
    // The loader warns of all that it has to guess or skip.
    if (/VRM|GLTFLoader|Shader Error/.test(message.text())) findings.push({ passed: false, text: message.text() });
  });
  await page.goto(address);
  const run = async (options) => (await import("/page/checks.mjs")).check(options);
  const result = await page.evaluate(run, { url: `/avatar/${number}`, plain, draws: Boolean(pictures) });
  await page.close();
  findings.push(...result.findings);
  console.log(path);
  for (const { passed, text } of findings) console.log(`  ${passed ? "ok    " : "FAILED"} ${text}`);
  if (pictures) writeFileSync(join(pictures, `${basename(path)}.png`), result.picture.split(",")[1], "base64");
  return findings.every((finding) => finding.passed);
}

async function main() {
  const options = { pictures: { type: "string" }, plain: { type: "boolean" } };
  const { values, tokens } = parseArgs({ options, allowPositionals: true, tokens: true });
  const plainFrom = tokens.find((token) => token.name === "plain")?.index ?? Infinity;
  const files = tokens.filter((token) => token.kind === "positional");
  if (files.length === 0) throw new Error("usage: vrm.sh [--pictures FOLDER] FILE... [--plain FILE...]");
  const server = serve(files.map((file) => file.value));
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const args = [...QUIET, "--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  try {
    for (const [number, file] of files.entries()) {
      const [address, avatar] = [`http://127.0.0.1:${server.address().port}/`, { path: file.value, plain: file.index > plainFrom }];
      if (!(await passes(browser, address, number, avatar, values.pictures))) process.exitCode = 1;
    }
  } finally {
    await browser.close();
    server.close();
  }
}

main();
