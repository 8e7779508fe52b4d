// What the examples in the doc comments of tickwork/input may use.
import type { Client } from "tickwork/client";
import type { Button, PageStorage } from "tickwork/input";

export { useEffect } from "react";
export * from "tickwork/input";

export declare const client: Client;
export declare const kick: Button;
export declare const saved: PageStorage;
export declare const canvas: HTMLCanvasElement, dashButton: HTMLButtonElement;
export declare const field: HTMLInputElement, notice: HTMLElement;
export declare const error: unknown;
export declare function steer(direction: { x: number; y: number }): void;
export declare function mute(): void;
export declare function play(): Promise<void>;
