import type { Point } from "../rules/state.ts";

/** By their place, so they are the same keys in any layout. */
const [LEFT, RIGHT, UP, DOWN] = [
  ["KeyA", "ArrowLeft"],
  ["KeyD", "ArrowRight"],
  ["KeyW", "ArrowUp"],
  ["KeyS", "ArrowDown"],
];

export class Keys {
  readonly #held = new Set<string>();

  constructor(onChange: () => void, onDash: () => void) {
    addEventListener("keydown", (event) => {
      // A shortcut is the browser's.
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      // A repeat counts too: it brings back a key that was held while the focus was elsewhere.
      this.#held.add(event.code);
      onChange();
      if (event.code === "Space" && !event.repeat && !(event.target instanceof HTMLButtonElement)) onDash();
    });
    addEventListener("keyup", ({ code, key }) => {
      // macOS tells of no key that was let go while Command was down.
      if (key === "Meta") this.release();
      this.#held.delete(code);
      onChange();
    });
  }

  get direction(): Point {
    const isHeld = (codes: string[]): number => Number(codes.some((code) => this.#held.has(code)));
    return { x: isHeld(RIGHT) - isHeld(LEFT), y: isHeld(DOWN) - isHeld(UP) };
  }

  release(): void {
    this.#held.clear();
  }
}
