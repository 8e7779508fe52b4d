import { eventually } from "../src/adapters/node/fixtures/loopback.ts";

/** The link to the devtools that a dev server prints, with its token. */
export const devtoolsLinkOf = ({ output }: { output: () => string }) =>
  eventually(() => new URL(/devtools: (\S+)\n/.exec(output())![1]));
