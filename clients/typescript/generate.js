// Writes src/schema.ts from openapi.yaml. `--check` only compares them.

import { readFileSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";
import ts from "typescript";

const HEADER = "// Generated from openapi.yaml by `make clients`. Do not edit.\n\n";
const target = new URL("src/schema.ts", import.meta.url);

const types = await openapiTS(new URL("../../openapi.yaml", import.meta.url), {
  // Or a request would have to give every field that has a default.
  defaultNonNullable: false,
  // A file would be typed as a string.
  transform: ({ format }) =>
    format === "binary" ? ts.factory.createTypeReferenceNode("Blob") : undefined,
});
const source = HEADER + astToString(types);

if (!process.argv.includes("--check")) {
  writeFileSync(target, source);
} else if (readFileSync(target, "utf8") !== source) {
  console.error("src/schema.ts is out of step with openapi.yaml. Run `make clients`.");
  process.exitCode = 1;
}
