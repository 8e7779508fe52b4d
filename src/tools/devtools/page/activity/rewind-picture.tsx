import type { ReactElement } from "react";
import type { Point, RewindComparison } from "../../activity/api.ts";

const [WIDTH, HEIGHT, MARGIN] = [360, 190, 22];
const MOST_LABELS = 8;

export type Place = RewindComparison["places"][number];

/** The places in a history, three times over. The second axis points down, as on a canvas. */
export function RewindPicture({
  places,
  sender,
}: {
  readonly places: readonly Place[];
  readonly sender?: Place;
}): ReactElement {
  const project = projectionOf(places.flatMap(pointsOf));
  return (
    <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="Where things were">
      {places.map((place) => {
        const [seen, rewound, present] = [place.seen, place.rewound, place.present].map(
          (point) => point && project(point),
        );
        const [x, y] = project(pointsOf(place)[0]);
        return (
          <g key={place.path}>
            <title>{place.path}</title>
            <polyline points={pointsOf(place).map(project).join(" ")} />
            {present && <circle className="present" cx={present[0]} cy={present[1]} r={3} />}
            {rewound && <circle className="rewound" cx={rewound[0]} cy={rewound[1]} r={3.5} />}
            {seen && <circle className="seen" cx={seen[0]} cy={seen[1]} r={6.5} />}
            {places.length <= MOST_LABELS && (
              <text x={x} y={y - 10}>
                {place === sender ? "sender" : place.path}
              </text>
            )}
          </g>
        );
      })}
    </svg>
  );
}

export function pointsOf({ seen, rewound, present }: Place): Point[] {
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
