import { MAP_HEIGHT, MAP_WIDTH, type Point } from "../rules/map.ts";

/** Room for the bars above and below the map, in CSS pixels. */
const TOP_BAR = 56;
const BOTTOM_BAR = 56;

/**
 * Fits the map to a window. Drawing happens on the "stage": the map as it is, or with x and y swapped
 * when the window is tall. Swapping coordinates, rather than turning the canvas, keeps the art upright.
 */
export class Camera {
  readonly portrait: boolean;
  /** CSS pixels for each unit of the map. */
  readonly scale: number;
  readonly #origin: Point;

  constructor(
    readonly width: number,
    readonly height: number,
    readonly pixelRatio: number,
  ) {
    this.portrait = height > width;
    const size = this.toStage({ x: MAP_WIDTH, y: MAP_HEIGHT });
    // The map's edges are only scenery, so on a low window the bars may cover them.
    const bars = height < 500 ? 0.4 : 1;
    const free = height - (TOP_BAR + BOTTOM_BAR) * bars;
    this.scale = Math.max(0.1, Math.min(width / size.x, free / size.y));
    this.#origin = {
      x: (width - size.x * this.scale) / 2,
      y: TOP_BAR * bars + (free - size.y * this.scale) / 2,
    };
  }

  /** From map to stage, and equally from stage to map. */
  toStage(point: Point): Point {
    return this.portrait ? { x: point.y, y: point.x } : point;
  }

  toWindow(point: Point): Point {
    const { x, y } = this.toStage(point);
    return { x: this.#origin.x + x * this.scale, y: this.#origin.y + y * this.scale };
  }

  toMap({ x, y }: Point): Point {
    return this.toStage({ x: (x - this.#origin.x) / this.scale, y: (y - this.#origin.y) / this.scale });
  }

  /** The part of the stage that the window shows. */
  get bounds(): { left: number; top: number; width: number; height: number } {
    const { x, y } = this.toStage(this.toMap({ x: 0, y: 0 }));
    return { left: x, top: y, width: this.width / this.scale, height: this.height / this.scale };
  }

  /** Sizes a canvas to the window's real pixels, and sets it to draw on the stage. */
  attach(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
    canvas.width = Math.round(this.width * this.pixelRatio);
    canvas.height = Math.round(this.height * this.pixelRatio);
    const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    pen.scale(this.pixelRatio, this.pixelRatio);
    pen.translate(this.#origin.x, this.#origin.y);
    pen.scale(this.scale, this.scale);
    return pen;
  }
}
