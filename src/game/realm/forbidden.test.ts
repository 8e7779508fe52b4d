import { expect, it } from "vitest";
import { forbidden, isForbiddenUse } from "./forbidden.ts";

it("finds a forbidden use among an error's causes, and ends on causes that form a ring", () => {
  const inner = new Error("inner", { cause: forbidden("fetch", "fetch()") });
  const outer = new Error("outer", { cause: inner });
  expect(isForbiddenUse(outer)).toBe(true);
  inner.cause = outer;
  expect(isForbiddenUse(outer)).toBe(false);
});
