import type { Page } from "playwright-core";
import { expect } from "vitest";
import { PATIENCE } from "./template.ts";

/** A phone upright, on its side, and on its side under the browser's bars. */
export const PHONE_SIZES = [
  { width: 390, height: 844 },
  { width: 844, height: 390 },
  { width: 740, height: 310 },
];

/** The sizes at which a game of cards or pieces is shortest of space, and then the usual two. */
export const TABLE_GAME_SIZES = [
  { width: 802, height: 293 },
  { width: 750, height: 342 },
  PHONE_SIZES[1],
  PHONE_SIZES[0],
];

/** At each size of phone, the canvas fills the width and every control is in reach. */
export async function expectCanvasOnPhones(page: Page, screenshot: (page: Page, name: string) => unknown) {
  for (const size of PHONE_SIZES) {
    await page.setViewportSize(size);
    await page.waitForFunction(`document.querySelector("canvas").width === ${size.width}`);
    await expectInReach(page, "button, label");
    await screenshot(page, `${size.width}x${size.height}`);
  }
}

/** Each element that is shown is wholly on the screen, and a finger on its middle would land on it. */
export async function expectInReach(page: Page, selector: string) {
  const faults = () =>
    page.locator(`${selector} >> visible=true`).evaluateAll((elements) => {
      if (elements.length === 0) return ["Nothing is shown"];
      return elements.flatMap((element) => {
        const { left, top, right, bottom } = element.getBoundingClientRect();
        const name = element.ariaLabel ?? element.textContent;
        if (left < 0 || top < 0 || right > innerWidth || bottom > innerHeight)
          return `${name} is off the screen`;
        const found = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        return element.contains(found) ? [] : `${name} is under ${found?.textContent}`;
      });
    });
  await expect.poll(faults, { ...PATIENCE, message: JSON.stringify(page.viewportSize()) }).toEqual([]);
}

export async function middleOf(page: Page, selector: string) {
  const { x, y, width, height } = (await page.locator(selector).boundingBox())!;
  return [x + width / 2, y + height / 2];
}
