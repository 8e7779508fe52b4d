/** Calls `release` whenever the page may stop hearing that keys and pointers are let go. */
export function onInterruption(release: () => void, signal: AbortSignal): void {
  for (const type of ["blur", "pagehide"]) addEventListener(type, release, { signal });
  document.addEventListener("visibilitychange", release, { signal });
  addEventListener(
    "contextmenu",
    (event) => {
      // With Shift, Firefox opens its menu whatever the page says.
      if (!event.defaultPrevented || event.shiftKey) release();
    },
    { signal },
  );
}
