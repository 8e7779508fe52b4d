import { toBase64 } from "../base64.ts";
import type { HostedRoom } from "./hosted-room.ts";
import type { RoomCall } from "./room-call.ts";

/** Carries out a call in a room that is in memory. */
export async function answerCall(room: HostedRoom, call: RoomCall, nowMs: number): Promise<unknown> {
  const { host, seats } = room;
  switch (call.kind) {
    case "state":
      return { code: host.code, saved: toBase64(host.simulation.save()) };
    case "seat":
      // If its game no longer saves accounts, there is nothing to wait for.
      return seats?.check(call.account, call) ?? { isPlaying: true };
    case "kick":
      host.roster.kick(call.player, call, nowMs);
      // No frame holds the leave yet, and a room that nobody is in has no next tick.
      host.checkpoint(nowMs);
      return room.untilDurable();
    case "release":
      await room.prove();
      return room.outside.profiles.release(
        { profile: call.profile, player: call.player },
        call.version,
        call.force,
      );
    case "return":
      return room.transfers?.checkReturn(call.player, call.hello);
    case "reserve":
      host.roster.bans.check(call.arrival.player, nowMs);
      room.keepPlace(call.arrival.player);
      room.journal.needsNotes = true;
      return room.untilDurable();
    case "arrive":
      return room.outside.transfers.arrive(call.arrival);
  }
}
