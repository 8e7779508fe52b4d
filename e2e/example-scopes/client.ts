// What the examples in the doc comments of the client, React and local games may use.
import type { Room } from "tickwork";
import type { Client, ListedRoom, RecordingInterpolator, RenderClock, Replay } from "tickwork/client";
import type { Local, LocalGame } from "tickwork/local";
import type { RoomHandle } from "tickwork/react";

export * from "tickwork/client";
export * from "tickwork/local";
export * from "tickwork/react";

export type State = { fallsAtMs: number; ships: { id: string; x: number; y: number }[] };

export declare const room: Room<State>;
export declare const client: Client<State>;
export declare const view: RecordingInterpolator<State>;
export declare const clock: RenderClock;
export declare const replay: Replay<State>;
export declare const file: File;
export declare const handle: RoomHandle<State>;
export declare const stick: { x: number; y: number };
export declare const game: LocalGame;
export declare const local: Local<typeof room>;
export declare const follow: RoomHandle["follow"];
export declare const player: { id: string };
export declare const url: string, playerId: string;
export declare const diedTick: number;
export declare const quit: HTMLButtonElement, skipButton: HTMLButtonElement;
export declare function showNotice(text: string): void;
export declare function draw(rooms: readonly ListedRoom[]): void;
export declare function drawShips(): void;
