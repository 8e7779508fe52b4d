import { type ReactNode, type RefObject, useEffect, useState } from "react";
import { createButton } from "tickwork/input";
import { useRoom } from "tickwork/react";
import type { Camera } from "../draw/camera.ts";
import type { Preview } from "../draw/renderer.ts";
import type { TowerLook } from "../draw/towers.ts";
import { SLOTS } from "../rules/map.ts";
import { towerAt } from "../rules/orders.ts";
import { player, sendOrder } from "./connection.ts";
import { choicesFor, rangeOf, SlotMenu } from "./slot-menu.tsx";

interface Props {
  camera: Camera;
  seat: number;
  preview: RefObject<Preview | undefined>;
}

/** A real button over each slot, so that mouse, touch and keyboard all work. */
export function Slots({ camera, seat, preview }: Props): ReactNode {
  const { state: towers = [] } = useRoom(player, (state) =>
    SLOTS.map((_, slot): TowerLook | undefined => {
      const tower = towerAt(state, slot);
      return tower && { kind: tower.kind, level: tower.level, builder: tower.builder };
    }),
  );
  const [chosen, setChosen] = useState<{ slot: number; level?: number }>();
  const [hovered, setHovered] = useState<number>();
  const [considered, setConsidered] = useState<TowerLook>();
  // If the teammate builds there first the menu closes, rather than putting "Sell" under a finger.
  if (chosen && towers[chosen.slot]?.level !== chosen.level) choose();
  const open = chosen?.slot;

  useEffect(() => createButton({ keys: ["Escape"], onPress: () => setChosen(undefined) }).dispose, []);

  useEffect(() => {
    const slot = open ?? hovered;
    if (slot === undefined) return;
    const tower = towers[slot];
    const offered =
      open === undefined && tower ? [] : choicesFor(slot, tower, seat).flatMap(({ look }) => look ?? []);
    const weighed = open === undefined ? undefined : considered;
    const looks = weighed ? [weighed] : tower ? [tower, ...offered] : offered;
    preview.current = { slot, ranges: looks.map(rangeOf), ghost: tower ? undefined : weighed };
    return () => {
      preview.current = undefined;
    };
  }, [open, hovered, considered, towers, seat, preview]);

  function choose(slot?: number): void {
    setChosen(slot === undefined ? undefined : { slot, level: towers[slot]?.level });
    setHovered(undefined);
    setConsidered(undefined);
  }

  return (
    <div className="slots" onPointerDown={(event) => event.target === event.currentTarget && choose()}>
      {SLOTS.map((place, slot) => {
        const { x, y } = camera.toWindow(place);
        const tower = towers[slot];
        return (
          <div key={`${place.x} ${place.y}`}>
            <button
              type="button"
              className={tower ? "slot" : "slot empty"}
              style={{ left: x, top: y, fontSize: 24 * camera.scale }}
              aria-label={`Slot ${slot + 1}: ${tower ? `${tower.kind}, level ${tower.level + 1}` : "empty"}`}
              aria-expanded={open === slot}
              onClick={() => choose(open === slot ? undefined : slot)}
              onPointerEnter={() => setHovered(slot)}
              onPointerLeave={() => setHovered(undefined)}
            />
            {open === slot && (
              <SlotMenu
                camera={camera}
                slot={slot}
                choices={choicesFor(slot, tower, seat)}
                onConsider={setConsidered}
                onOrder={(order) => {
                  sendOrder(order);
                  choose();
                }}
              />
            )}
          </div>
        );
      })}
    </div>
  );
}
