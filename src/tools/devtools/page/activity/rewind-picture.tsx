import { type ReactElement, useState } from "react";
import type { Point, RewindComparison } from "../../activity/api.ts";

const [WIDTH, HEIGHT, MARGIN] = [360, 190, 18];

/** The places in a history, three times over. The second axis points down, as on a canvas. */
export function RewindPicture({ places, axes }: Pick<RewindComparison, "places" | "axes">): ReactElement {
  const [closeUp, setCloseUp] = useState("");
  const shown = places.filter(({ path }) => closeUp === "" || path === closeUp);
  const project = projectionOf(shown.flatMap(pointsOf));
  return (
    <figure className="picture">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="Where things were">
        {shown.map((place) => {
          const [seen, rewound, present] = [place.seen, place.rewound, place.present].map(
            (point) => point && project(point),
          );
          return (
            <g key={place.path}>
              <title>{place.path}</title>
              <polyline points={pointsOf(place).map(project).join(" ")} />
              {present && <circle className="present" cx={present[0]} cy={present[1]} r={3} />}
              {rewound && <circle className="rewound" cx={rewound[0]} cy={rewound[1]} r={3.5} />}
              {seen && <circle className="seen" cx={seen[0]} cy={seen[1]} r={6.5} />}
            </g>
          );
        })}
      </svg>
      <figcaption>
        <span className="seen">◯ saw</span>
        <span className="rewound">● rewound</span>
        <span className="present">● present</span>
        <span>
          {axes[0]} → {axes[1]} ↓
        </span>
        <select aria-label="Close up" value={closeUp} onChange={({ target }) => setCloseUp(target.value)}>
          <option value="">All</option>
          {places.map(({ path }) => path !== "" && <option key={path}>{path}</option>)}
        </select>
      </figcaption>
    </figure>
  );
}

function pointsOf({ seen, rewound, present }: RewindComparison["places"][number]): Point[] {
  return [seen, rewound, present].filter((point) => point !== undefined);
}

/** Fits the points into the picture, at one scale for both axes. */
function projectionOf(points: readonly Point[]): (point: Point) => Point {
  const [across, down] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return { middle: (least + most) / 2, size: most - least };
  });
  const unitsPerPixel = Math.max(across.size / (WIDTH - 2 * MARGIN), down.size / (HEIGHT - 2 * MARGIN)) || 1;
  return ([x, y]) => [
    WIDTH / 2 + (x - across.middle) / unitsPerPixel,
    HEIGHT / 2 + (y - down.middle) / unitsPerPixel,
  ];
}
