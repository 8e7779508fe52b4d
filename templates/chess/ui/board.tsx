import { Chess, type Color, type Move, SQUARES, type Square } from "chess.js";
import {
  type CSSProperties,
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
  useMemo,
  useState,
} from "react";
import { COLOR_NAMES, PIECE_NAMES, Piece } from "./piece.tsx";
import { Promotion } from "./promotion.tsx";

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface Props {
  fen: string;
  lastMove: Move | undefined;
  /** The side at the bottom. */
  side: Color;
  /** Given while the player may move. */
  onMove: ((move: Move) => void) | undefined;
}

/** Squares that are buttons. Tap or click two of them, drag a piece, or use the arrows and Enter. */
export function Board({ fen, lastMove, side, onMove }: Props): ReactNode {
  const chess = useMemo(() => new Chess(fen), [fen]);
  const legal = useMemo(() => chess.moves({ verbose: true }), [chess]);
  const squares = side === "w" ? SQUARES : SQUARES.toReversed();
  // A choice holds only for the position in which it was made.
  const [choice, setChoice] = useState<{ fen: string; from: Square; to?: Square }>();
  const [focus, setFocus] = useState<Square>(side === "w" ? "e2" : "e7");
  const [drag, setDrag] = useState<{ pointerId: number; x: number; y: number; wasChosen: boolean }>();
  const [droppedFen, setDroppedFen] = useState<string>();
  const chosen = onMove && choice?.fen === fen ? choice : undefined;
  const options = legal.filter(({ from }) => from === chosen?.from);

  /** Says whether the chosen piece can go there. */
  function moveTo(to: Square | undefined): boolean {
    const moves = options.filter((move) => move.to === to);
    if (moves.length === 1) onMove?.(moves[0]);
    if (moves.length > 0) setChoice(moves.length > 1 ? { fen, from: moves[0].from, to } : undefined);
    return moves.length > 0;
  }

  /** Says whether a piece was picked up. */
  function press(square: Square): boolean {
    if (!onMove || moveTo(square)) return false;
    const isOwn = chess.get(square)?.color === chess.turn();
    setChoice(isOwn ? { fen, from: square } : undefined);
    return isOwn;
  }

  function placeOf({ clientX, clientY, currentTarget }: PointerEvent): {
    x: number;
    y: number;
    square?: Square;
  } {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    const [x, y] = [(8 * (clientX - left)) / width, (8 * (clientY - top)) / width];
    return { x, y, square: squareAt(Math.floor(x), Math.floor(y)) };
  }

  function squareAt(column: number, row: number): Square | undefined {
    return column >= 0 && column < 8 ? squares[8 * row + column] : undefined;
  }

  function pickUp(event: PointerEvent): void {
    const { x, y, square } = placeOf(event);
    // A second finger neither takes the piece nor drops it.
    if (drag || event.button !== 0 || !square || !press(square)) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag({ pointerId: event.pointerId, x, y, wasChosen: chosen?.from === square });
  }

  function putDown(event: PointerEvent): void {
    if (drag?.pointerId !== event.pointerId) return;
    const { square } = placeOf(event);
    setDrag(undefined);
    if (moveTo(square)) setDroppedFen(fen);
    else if (square !== chosen?.from || drag.wasChosen) setChoice(undefined);
  }

  function steer(event: KeyboardEvent<HTMLElement>, index: number): void {
    if (event.key === "Escape") setChoice(undefined);
    const [across, down] = ARROWS[event.key] ?? [];
    // With these held, an arrow is the browser's: Alt+Left goes back.
    if (across === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const next = squareAt((index % 8) + across, Math.floor(index / 8) + down);
    event.currentTarget.parentElement?.querySelector<HTMLElement>(`[data-square="${next}"]`)?.focus();
  }

  /** Where a square's piece is drawn, or slides in from, in squares from its own. */
  function offsetOf(square: Square, index: number): { motion?: string; style?: CSSProperties } {
    const from = (motion: string, x: number, y: number): ReturnType<typeof offsetOf> => ({
      motion,
      style: { "--x": x - (index % 8), "--y": y - Math.floor(index / 8) } as CSSProperties,
    });
    if (drag && square === chosen?.from) return from("drag", drag.x - 0.5, drag.y - 0.5);
    if (square !== lastMove?.to || lastMove.before === droppedFen) return {};
    const origin = squares.indexOf(lastMove.from);
    return from("slide", origin % 8, Math.floor(origin / 8));
  }

  return (
    <div className="board">
      <fieldset
        className="squares"
        aria-label="Board"
        data-movable={onMove !== undefined}
        onPointerDown={pickUp}
        onPointerMove={(event) =>
          drag?.pointerId === event.pointerId && setDrag({ ...drag, ...placeOf(event) })
        }
        onPointerUp={putDown}
        onLostPointerCapture={({ pointerId }) => drag?.pointerId === pointerId && setDrag(undefined)}
      >
        {squares.map((square, index) => {
          const piece = chess.get(square);
          const { motion, style } = offsetOf(square, index);
          return (
            <button
              key={square}
              type="button"
              aria-label={
                piece ? `${square}, ${COLOR_NAMES[piece.color]} ${PIECE_NAMES[piece.type]}` : square
              }
              aria-pressed={square === chosen?.from}
              tabIndex={square === focus ? 0 : -1}
              style={style}
              data-square={square}
              data-shade={chess.squareColor(square)}
              data-rank={index % 8 === 0 ? square[1] : undefined}
              data-file={index >= 56 ? square[0] : undefined}
              data-motion={motion}
              data-last={square === lastMove?.from || square === lastMove?.to}
              data-check={piece?.type === "k" && piece.color === chess.turn() && chess.inCheck()}
              onFocus={() => setFocus(square)}
              onKeyDown={(event) => steer(event, index)}
              // A click that no pointer made: Enter, Space or a screen reader.
              onClick={({ detail }) => detail === 0 && press(square)}
            >
              {piece && <Piece key={piece.color + piece.type} {...piece} />}
              {options.some(({ to }) => to === square) && <i className={piece ? "capture" : "target"} />}
            </button>
          );
        })}
      </fieldset>
      {chosen?.to && (
        <Promotion
          moves={options.filter(({ to }) => to === chosen.to)}
          onChoose={(move) => {
            setChoice(undefined);
            if (move) onMove?.(move);
          }}
        />
      )}
    </div>
  );
}

/** A position to look at. */
export function Diagram({ fen }: { fen: string }): ReactNode {
  const chess = new Chess(fen);
  return (
    <span className="squares" aria-hidden="true">
      {SQUARES.map((square) => {
        const piece = chess.get(square);
        return (
          <span key={square} data-shade={chess.squareColor(square)}>
            {piece && <Piece {...piece} />}
          </span>
        );
      })}
    </span>
  );
}
