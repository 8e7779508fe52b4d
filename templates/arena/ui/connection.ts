import { createRoomHandle } from "tickwork/react";
import type game from "../game.ts";

const room = new URLSearchParams(location.search).get("room") || "main";

export const notice = document.getElementById("notice") as HTMLElement;

/** This page's player. Every component that uses the handle shares its one connection. */
export const player = createRoomHandle<typeof game>(undefined, { room, onOutdated: () => location.reload() });
