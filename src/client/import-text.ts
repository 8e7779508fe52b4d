import { importUrl } from "./download.ts";

/** Imports a module from its text. */
export function importText(text: string): Promise<object> {
  // Node cannot import a blob, and a page's policy more often allows one than data.
  const url = globalThis.process?.versions?.node
    ? `data:text/javascript,${encodeURIComponent(text)}`
    : URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  return importUrl(url).finally(() => URL.revokeObjectURL(url));
}
