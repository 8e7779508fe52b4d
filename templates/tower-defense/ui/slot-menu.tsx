import { type ReactNode, useLayoutEffect, useRef } from "react";
import { useRoom } from "tickwork/react";
import type { Camera } from "../draw/camera.ts";
import type { TowerLook } from "../draw/towers.ts";
import { SLOTS } from "../rules/map.ts";
import type { Order } from "../rules/orders.ts";
import { refundFor, TOWERS } from "../rules/units.ts";
import { player } from "./connection.ts";
import { Coin, TowerPortrait } from "./icons.tsx";

interface Choice {
  readonly name: string;
  readonly detail: string;
  /** Negative for a refund. */
  readonly price: number;
  readonly order: Order;
  /** The tower that would stand there. */
  readonly look?: TowerLook;
}

const OFFERS = [
  { kind: "archer", name: "Archer", detail: "Fast, one target" },
  { kind: "cannon", name: "Cannon", detail: "Slow, hits crowds" },
] as const;

// In CSS pixels, to keep the menu inside the window and clear of the footer.
const HALF_WIDTH = 122;
const HEIGHT = 126;
const FOOTER_HEIGHT = 130;

export function rangeOf({ kind, level }: TowerLook): number {
  return TOWERS[kind].levels[level].range;
}

export function choicesFor(slot: number, tower: TowerLook | undefined, seat: number): Choice[] {
  if (!tower) {
    return OFFERS.map(({ kind, name, detail }) => ({
      name,
      detail,
      price: TOWERS[kind].levels[0].price,
      order: { type: "build", slot, kind },
      look: { kind, level: 0, builder: seat },
    }));
  }
  const price = -refundFor(tower.kind, tower.level);
  const sell: Choice = { name: "Sell", detail: "Frees the slot", price, order: { type: "sell", slot } };
  const [now, next] = TOWERS[tower.kind].levels.slice(tower.level);
  if (!next) return [sell];
  const level = tower.level + 1;
  const detail = `Damage ${now.damage} → ${next.damage}`;
  return [
    {
      name: "Upgrade",
      detail,
      price: next.price,
      order: { type: "upgrade", slot, level },
      look: { ...tower, level },
    },
    sell,
  ];
}

interface Props {
  camera: Camera;
  slot: number;
  choices: Choice[];
  onConsider(look: TowerLook | undefined): void;
  onOrder(order: Order): void;
}

export function SlotMenu({ camera, slot, choices, onConsider, onOrder }: Props): ReactNode {
  const { state: gold = 0 } = useRoom(player, (state) => state.gold);
  const menu = useRef<HTMLDivElement>(null);
  // However the menu closes, the focus goes back to its slot, which is the element before it.
  useLayoutEffect(() => {
    const element = menu.current as HTMLElement;
    return () => {
      if (element.contains(document.activeElement)) (element.previousElementSibling as HTMLElement).focus();
    };
  }, []);
  const { x, y } = camera.toWindow(SLOTS[slot]);
  const below = y + HEIGHT < camera.height - FOOTER_HEIGHT || y < camera.height / 2;
  const left = Math.min(Math.max(x, HALF_WIDTH), camera.width - HALF_WIDTH);
  const beside = below ? y + 26 * camera.scale : y - 52 * camera.scale - HEIGHT;
  const top = Math.min(Math.max(beside, 0), camera.height - HEIGHT);
  return (
    <div ref={menu} className="menu" style={{ left, top }}>
      {choices.map(({ name, detail, price, order, look }) => (
        <button
          key={name}
          type="button"
          aria-disabled={price > gold}
          onClick={() => price <= gold && onOrder(order)}
          onPointerEnter={() => onConsider(look)}
          onPointerLeave={() => onConsider(undefined)}
          onFocus={() => onConsider(look)}
        >
          {look ? <TowerPortrait {...look} /> : <Coin />}
          <b>{name}</b>
          <small>{detail}</small>
          <span className="price">
            <Coin /> {price < 0 ? `+${-price}` : price}
          </span>
        </button>
      ))}
    </div>
  );
}
