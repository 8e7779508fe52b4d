// A browser may deny a page its storage. A setting then lasts as long as the page.

type Setting = "name" | "sound";

export function recall(setting: Setting): string | null {
  try {
    return localStorage.getItem(`potshot ${setting}`);
  } catch {
    return null;
  }
}

export function remember(setting: Setting, value: string): void {
  try {
    localStorage.setItem(`potshot ${setting}`, value);
  } catch {}
}
