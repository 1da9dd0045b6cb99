// A sweep: its ranking, the front of memory against work, and new pages against pool size.
const POOL_SETTINGS = ["r.Shadow.Virtual.MaxPhysicalPages", "sg.ShadowQuality"];
const TIERS = ["low", "medium", "high", "epic", "cinematic"];
const PLOT = { width: 640, height: 330, left: 58, right: 24, top: 14, bottom: 42 };

const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const settingText = (name, value) => String((name === "sg.ShadowQuality" && TIERS[value]) || value);
const describeSettings = (entries) =>
    entries.map(([name, value]) => `${shortName(name)}=${settingText(name, value)}`).join(", ");

// Round steps from 0 to at least `most`.
function ticksUpTo(most) {
    const power = 10 ** Math.floor(Math.log10((most || 1) / 5));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power * 5 >= (most || 1));
    return Array.from({ length: Math.ceil((most || 1) / step) + 1 }, (_, i) => i * step);
}

// Pools mostly grow by doubling, so x is logarithmic. A line is {colour, points, joined, dashed}, and a
// point {x, y, hint, hollow, label}.
function xyPlot(xTitle, yTitle, lines) {
    const { width, height, left, right, top, bottom } = PLOT;
    const points = lines.flatMap((line) => line.points);
    const xs = [...new Set(points.map((point) => point.x))].sort((a, b) => a - b);
    const ys = ticksUpTo(largest(points.map((point) => point.y)));
    const [low, high] = [Math.log2(xs[0]) - 0.2, Math.log2(xs.at(-1)) + 0.2];
    const x = (value) => left + ((Math.log2(value) - low) / (high - low)) * (width - left - right);
    const y = (value) => height - bottom - (value / ys.at(-1)) * (height - top - bottom);
    const labelled = xs.reduce(
        (kept, value) => (kept.length && x(value) - x(kept.at(-1)) < 44 ? kept : [...kept, value]),
        [],
    );
    const text = (anchor, at, content) => svg("text", { "text-anchor": anchor, ...at }, content);
    const marker = (point, colour, r) =>
        svg(
            "circle",
            {
                cx: x(point.x),
                cy: y(point.y),
                r,
                "stroke-width": 2,
                style: `stroke: ${colour}; fill: ${point.hollow ? "var(--card)" : colour}`,
            },
            svg("title", {}, point.hint),
        );
    return svg(
        "svg",
        { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yTitle} against ${xTitle}` },
        ys.map((value) => [
            svg("line", { class: "rule", x1: left, x2: width - right, y1: y(value), y2: y(value) }),
            text("end", { x: left - 6, y: y(value) + 4 }, compact(value)),
        ]),
        labelled.map((value) => text("middle", { x: x(value), y: height - bottom + 17 }, number(value))),
        text("middle", { x: (left + width - right) / 2, y: height - 5 }, xTitle),
        text("middle", { transform: `translate(12 ${(top + height - bottom) / 2}) rotate(-90)` }, yTitle),
        lines.map((line) => [
            line.joined &&
                svg("polyline", {
                    points: line.points.map((point) => `${x(point.x)},${y(point.y)}`).join(" "),
                    fill: "none",
                    "stroke-width": 2,
                    "stroke-dasharray": line.dashed ? "6 5" : undefined,
                    style: `stroke: var(--${line.colour})`,
                }),
            line.points.map((point) => marker(point, `var(--${line.colour})`, line.dashed ? 3 : 5.5)),
        ]),
        points.map((point) => point.label && text("start", { x: x(point.x) + 9, y: y(point.y) + 16 }, point.label)),
    );
}

const plotLegend = (lines) =>
    html(
        "div",
        { class: "legend" },
        lines
            .filter((line) => line.name && line.points.length)
            .map((line) => html("span", {}, swatch(`var(--${line.colour})`), line.name)),
    );

function pointOf(rank, x, y) {
    const hint =
        `Rank ${rank.rank}: ${describeSettings(Object.entries(rank.settings))}\n` +
        [`${number(rank.mib)} MiB`, `cost ${number(rank.cost)}`, `${number(rank.new)} new pages`, ...rank.flaws].join(
            ", ",
        );
    return { x, y, hint, hollow: rank.flaws.length > 0 };
}

// Those without a flaw that no other such beats in both memory and work.
function frontOf(ranks) {
    const sound = ranks.filter((rank) => !rank.flaws.length).sort((a, b) => a.mib - b.mib || a.cost - b.cost);
    return sound.reduce(
        (front, rank) => (front.length && rank.cost >= front.at(-1).cost ? front : [...front, rank]),
        [],
    );
}

function frontCard(ranks, front) {
    const point = (rank) => ({ ...pointOf(rank, rank.mib, rank.cost), label: front.includes(rank) && `#${rank.rank}` });
    const line = (name, colour, members, joined) => ({ name, colour, joined, points: members.map(point) });
    const lines = [
        line(
            "gives up quality",
            "orange",
            ranks.filter((rank) => rank.flaws.length),
        ),
        line(
            "beaten or equalled",
            "grey",
            ranks.filter((rank) => !rank.flaws.length && !front.includes(rank)),
        ),
        line("the front", "blue", front, true),
    ];
    return card(
        "Memory against work",
        xyPlot("Pool (MiB)", "Cost per frame", lines),
        plotLegend([...lines].reverse()),
        dim("Hollow points overflow, or are blurrier or staler than the best. Point at one for its settings."),
    );
}

function curveCard(ranks) {
    const families = new Map();
    for (const rank of ranks) {
        const name = describeSettings(
            Object.entries(rank.settings).filter(([setting]) => !POOL_SETTINGS.includes(setting)),
        );
        families.set(name, [...(families.get(name) ?? []), rank]);
    }
    const lines = [...families]
        .slice(0, PALETTE.length)
        .map(([name, members], i) => ({
            name,
            colour: PALETTE[i],
            joined: true,
            dashed: i % 2,
            points: members.map((rank) => pointOf(rank, rank.pool, rank.new)).sort((a, b) => a.x - b.x),
        }));
    const title = "New pages against pool size";
    if (ranks.every((rank) => rank.pool === ranks[0].pool))
        return card(title, dim(prose("This sweep has one pool size. Vary `MaxPhysicalPages`, or run `vsmsim curve`.")));
    return card(
        title,
        xyPlot("Pool (pages)", "New pages per frame", lines),
        plotLegend(lines),
        ranks.some((rank) => rank.flaws.length) &&
            dim("A hollow point may have few new pages only because it gives up quality."),
        families.size > lines.length &&
            dim(`The best ${lines.length} of ${whole(families.size)} combinations are drawn.`),
    );
}

function rankingTable(ranks, front) {
    const varies = (key) => ranks.some((rank) => rank[key] !== ranks[0][key]);
    return table(
        [
            field("Rank", "rank", { text: true }),
            ...Object.keys(ranks[0].settings).map((name) => ({
                name: shortName(name),
                value: (rank) => rank.settings[name],
                show: (value) => settingText(name, value),
            })),
            field("Cost", "cost", { bar: true }),
            field("Worst frame", "worst_cost"),
            field("New", "new"),
            field("Churn", "churn"),
            field("Overflow", "overflow"),
            field("MiB", "mib"),
            field("Dynamic bias", "dynamic_bias"),
            varies("setting_bias") && field("Set bias", "setting_bias"),
            varies("deferred") && field("Deferred", "deferred"),
            varies("stale_pixels") && field("Stale pixels", "stale_pixels"),
            {
                name: "Verdict",
                text: true,
                value: (rank) => (front.includes(rank) ? "on the front" : rank.flaws.join(", ")),
            },
        ].filter(Boolean),
        ranks,
    );
}

function rankingView({ ranking }) {
    if (!ranking.length) return [note("No configuration has complete stats.")];
    const ranks = ranking.map((rank, i) => ({ ...rank, rank: i + 1 }));
    const front = frontOf(ranks);
    return [
        section("Trade-offs", grid(frontCard(ranks, front), curveCard(ranks))),
        section(
            "Ranking",
            card(
                "",
                rankingTable(ranks, front),
                dim(
                    "Figures are means per frame. Whatever gives up quality ranks behind whatever does not. Click a heading to sort.",
                ),
            ),
        ),
    ];
}

function sweepPage(sweep) {
    const view = html("div", {}, rankingView(sweep.rankings[0]));
    const choose = (index) => view.replaceChildren(...rankingView(sweep.rankings[index]));
    const names = sweep.rankings.map((ranking) => ranking.trace ?? "All traces");
    const subtitle = [
        plural(sweep.configurations, "configuration"),
        plural(sweep.traces, "trace"),
        sweep.warmup && `${plural(sweep.warmup, "frame")} of warm-up`,
    ]
        .filter(Boolean)
        .join(" · ");
    return {
        title: `Sweep ${sweep.name}`,
        subtitle,
        content: [
            sweep.missing > 0 && note(`Of the sweep's runs, ${whole(sweep.missing)} failed or have not been run.`),
            names.length > 1 && html("p", {}, "Trace: ", chooser("Trace", names, choose)),
            view,
        ],
    };
}
