// What the examples in the doc comments of tickwork/server and tickwork/vite may use.
import type { Server as HttpServer } from "node:http";
import type { Room } from "tickwork";
import type * as tickwork from "tickwork/server";

export { writeFile } from "node:fs/promises";
export type { AddressInfo } from "node:net";
export * from "tickwork/server";
export * from "tickwork/vite";

type Order = { item: string };
export type Hero = { isBanned: boolean };
export type GameOptions = tickwork.GameOptions<typeof room>;

export declare const room: Room<{ score: number }, never, never, { requests: { buy(order: Order): Order } }>;
export declare const server: tickwork.Server;
export declare const ctx: tickwork.HookContext;
export declare const http: HttpServer;
export declare const id: string, roomId: string;
export declare const muted: Set<string>;
export declare const shop: {
  buy(item: string): Promise<Order>;
  buyOnce(id: string, order: Order): Promise<Order>;
};
export declare function findUser(token: string | undefined): Promise<tickwork.User | undefined>;
export declare function saveOnce(id: string, data: unknown): Promise<void>;
