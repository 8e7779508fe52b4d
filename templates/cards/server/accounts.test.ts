import { expect, it } from "vitest";
import { signIn } from "./accounts.ts";

it("knows an account by its key, whatever name it gives", () => {
  const { id } = signIn("0123456789abcdef Ann")!;
  expect(signIn("0123456789abcdef  Ann\u202e the Magnificent")).toEqual({
    id,
    data: { name: "Ann the Magnif" },
  });
  expect(signIn("fedcba9876543210 Ann")?.id).not.toBe(id);
  for (const token of [undefined, "short Ann", "0123456789abcdef  "]) expect(signIn(token)).toBeUndefined();
});
