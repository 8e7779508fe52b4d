import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { writeProject } from "../tools/bundle/fixtures/project.ts";
import { loadEnvFile } from "./env-file.ts";

it.each([
  ["a line of spaces", "A=1\n   \nB=2\n", { A: "1", B: "2" }],
  ["an indented comment", "A=1\n  # a note\nB=2\n", { A: "1", B: "2" }],
  ["a bare name", "A\nB=2\n", { B: "2" }],
  ["a value that is one space", "A= \nB=2\n", { A: "", B: "2" }],
  ["tabs and `export`", "\texport A\t=\t1\t\nB=2", { A: "1", B: "2" }],
  ["a quoted value of two lines", 'A="x\r\n# y"\r\nB=2 # a note\r\n', { A: "x\n# y", B: "2" }],
])("reads each variable of a file with %s", (_, text, expected) => {
  const variables = {};
  loadEnvFile(join(dirname(writeProject({ ".env": text })), ".env"), variables);
  expect(variables).toEqual(expected);
});
