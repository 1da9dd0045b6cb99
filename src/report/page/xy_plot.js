// Points and lines. Lines that coincide share the place: they take turns along a stretch, and each gets a slice of a
// point.
const DASH = 9;

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.has(key)) groups.set(key, []);
        groups.get(key).push(item);
    }
    return groups;
}

// To two pixels, which is a line's width.
const spotOf = ({ cx, cy }) => `${Math.round(cx / 2)},${Math.round(cy / 2)}`;

function sharedSegments(lines) {
    const segments = lines
        .filter((line) => line.joined)
        .flatMap(({ points }) => points.slice(1).map((to, i) => ({ from: points[i], to })));
    return [...groupBy(segments, ({ from, to }) => `${spotOf(from)} ${spotOf(to)}`).values()].map((sharers) =>
        sharers.map(({ from, to }, i) =>
            svg("line", {
                x1: from.cx,
                y1: from.cy,
                x2: to.cx,
                y2: to.cy,
                "stroke-width": sharers.length > 1 ? 4 : 2,
                "stroke-dasharray": `${DASH} ${DASH * (sharers.length - 1)}`,
                "stroke-dashoffset": -DASH * i,
                style: `stroke: var(--${from.colour})`,
            }),
        ),
    );
}

function sharedMarker(points) {
    const { cx, cy } = points[0];
    const slices = [...groupBy(points, (point) => point.colour).values()].map(([point]) => point);
    const r = slices.length > 1 ? 8 : 5.5;
    const rim = (i) => {
        const angle = (2 * Math.PI * i) / slices.length;
        return `${cx + r * Math.sin(angle)} ${cy - r * Math.cos(angle)}`;
    };
    const shapes = slices.map(({ colour, hollow }, i) => {
        const style = `stroke: var(--${colour}); stroke-width: 2; fill: var(--${hollow ? "card" : colour})`;
        return slices.length > 1
            ? svg("path", { d: `M ${rim(i)} A ${r} ${r} 0 0 1 ${rim(i + 1)} L ${cx} ${cy}`, style })
            : svg("circle", { cx, cy, r, style });
    });
    return svg("g", { class: "point" }, svg("title", {}, points.map((point) => point.hint).join("\n")), shapes);
}

// Below and to the left where there is room, since nothing lies on that side of a front.
function pointLabel({ cx, cy, label }, { height }) {
    const side = cx > MARGIN.left + 70 ? -1 : 1;
    const y = side > 0 || cy + 18 > height - MARGIN.bottom ? cy - 9 : cy + 18;
    return svgText(side > 0 ? "start" : "end", { x: cx + 7 * side, y }, label);
}

// An x axis gives figure() its axis, from the points' values and the plot's size. This one is for pools, which mostly
// grow by doubling.
const doublingAxis = (title) => (values, size) => {
    const xs = [...new Set(values)].sort((a, b) => a - b);
    const across = acrossPlot(Math.log2(xs[0]) - 0.2, Math.log2(xs.at(-1)) + 0.2, size);
    const at = (value) => across(Math.log2(value));
    const ticks = xs.reduce((kept, x) => (kept.length && at(x) - at(kept.at(-1)) < 44 ? kept : [...kept, x]), []);
    return { title, ticks, at, show: number };
};

const evenAxis = (title) => (values, size) => {
    const ticks = roundTicks(values.reduce((least, value) => Math.min(least, value)), largest(values));
    return { title, ticks, at: acrossPlot(ticks[0], ticks.at(-1), size), show: compact };
};

function xyFigure(xAxis, yTitle, lines, size) {
    const all = lines.flatMap((line) => line.points);
    const across = xAxis(all.map((point) => point.x), size);
    const ys = roundTicks(0, largest(all.map((point) => point.y)));
    const [x, y] = [across.at, upPlot(0, ys.at(-1), size)];
    const placed = lines.map(({ colour, joined, points }) => ({
        joined,
        points: points.map((point) => ({ ...point, colour, cx: x(point.x), cy: y(point.y) })),
    }));
    const points = placed.flatMap((line) => line.points);
    const spots = [...groupBy(points, spotOf).values()];
    const named = spots.map((spot) => spot.find((point) => point.label)).filter(Boolean);
    return figure(
        size,
        across,
        { title: yTitle, ticks: ys, at: y, show: compact },
        sharedSegments(placed),
        spots.map(sharedMarker),
        named.map((point) => pointLabel(point, size)),
    );
}

// A line is {name, colour, points, joined}, and a point {x, y, hint, hollow, label}.
function xyCard(title, xAxis, yTitle, lines, ...remarks) {
    const draw = (size) => xyFigure(xAxis, yTitle, lines, size);
    const keys = lines.filter((line) => line.name && line.points.length);
    const holder = html("div", { class: "figure" });
    // Drawn at the size it is shown, so that its text does not shrink with it.
    new ResizeObserver(([{ contentRect }]) => holder.replaceChildren(draw(contentRect))).observe(holder);
    const legend = keys.map((line) => html("span", {}, swatch(`var(--${line.colour})`), line.name));
    return card(
        [saveButton(() => ({ title, keys, draw })), title],
        holder,
        html("div", { class: "legend" }, legend),
        remarks,
    );
}
