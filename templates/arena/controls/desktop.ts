import type { Controls } from "./controls.ts";

/** By position on the keyboard, so that other layouts work too. */
const KEYS = {
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  up: ["KeyW", "ArrowUp"],
  down: ["KeyS", "ArrowDown"],
  dash: ["Space", "ShiftLeft"],
};

/** Lets the keyboard and mouse work the controls. Returns the function that stops it. */
export function listenToDesktop(controls: Controls): () => void {
  const listening = new AbortController();
  const options = { signal: listening.signal };
  const held = new Set<string>();

  function steer(): void {
    const level = (codes: string[]): number => Number(codes.some((code) => held.has(code)));
    controls.move = { x: level(KEYS.right) - level(KEYS.left), y: level(KEYS.down) - level(KEYS.up) };
  }

  function onKey({ type, code, repeat }: KeyboardEvent): void {
    if (type === "keyup") held.delete(code);
    else held.add(code);
    if (type === "keydown" && !repeat && KEYS.dash.includes(code)) controls.dash();
    steer();
  }

  function onPointer({ pointerType, clientX, clientY, buttons }: PointerEvent): void {
    if (pointerType === "touch") return;
    controls.pointer = { x: clientX, y: clientY };
    controls.isFiring = (buttons & 1) === 1;
  }

  // A window that has lost the focus is never told that the keys came up.
  function onBlur(): void {
    held.clear();
    controls.isFiring = false;
    steer();
  }

  for (const name of ["keydown", "keyup"] as const) addEventListener(name, onKey, options);
  for (const name of ["pointerdown", "pointermove", "pointerup"] as const)
    addEventListener(name, onPointer, options);
  addEventListener("blur", onBlur, options);
  return () => listening.abort();
}
