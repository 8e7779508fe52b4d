// Apart from column.ts, which every client loads.
import type { Column } from "./column.ts";

/** Makes some cells predict that they stay as they are. */
export function bringToRest({ last, before, widths }: Column, start: number, end: number): void {
  for (let cell = start; cell < end; cell++) {
    before[cell] = last[cell];
    widths[cell] = 0;
  }
}
