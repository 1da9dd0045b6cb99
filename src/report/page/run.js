// One run: its totals, timelines, worst frames and marks.
const CAUSES = Object.keys(report.counters).filter((name) => name.startsWith("causes."));
// As in pictures. The other causes borrow the colours that a run leaves unused.
const CAUSE_COLOURS = {
    light_moved: "pink",
    evicted: "red",
    first_use: "yellow",
    scene_update: "blue",
    deformation: "green",
    wpo: "orange",
    receiver_mask: "sky",
};

// From an object shaped like a frame's counters.
const counterIn = (object, name) => name.split(".").reduce((part, key) => part?.[key], object);
const statistic = (run, which, name) => counterIn(run.summary[which], name);
const has = (run, ...names) => names.every((name) => name in run.columns);
const afterDot = (name) => name.slice(name.indexOf(".") + 1);

function valueAt(run, name, row) {
    const column = run.columns[name];
    return (typeof column === "number" ? column : column?.[row]) / report.counters[name].scale;
}

// A value for each of the timelines' frames; NaN where the run has none.
function valuesOf(run, name) {
    run.rows ??= Int32Array.from(run.frames, (frame) => lowerBound(timelines.frames, frame));
    const values = new Float64Array(timelines.frames.length).fill(NaN);
    const [column, scale] = [run.columns[name], report.counters[name].scale];
    for (let row = 0; row < run.rows.length; row++)
        values[run.rows[row]] = (typeof column === "number" ? column : column?.[row]) / scale;
    return values;
}

const warmupEndOf = ({ frames, summary }) => (summary.warmup ? frames[summary.warmup] : null);

function counterSeries(run, counter, colour, more) {
    return {
        name: afterDot(counter),
        counter,
        colour,
        values: valuesOf(run, counter),
        warmupEnd: warmupEndOf(run),
        help: report.counters[counter].meaning,
        ...more,
    };
}

function useFrames(runs) {
    const [{ frames, stretches }] = runs;
    timelines.frames =
        runs.length === 1 ? frames : [...new Set(runs.flatMap((run) => run.frames))].sort((a, b) => a - b);
    timelines.stretches = stretches;
    timelines.marks = [...new Set(stretches.map((stretch) => stretch.mark))].filter(Boolean);
    timelines.warmupEnd = warmupEndOf(runs[0]);
}

// There are more causes than colours that can be told apart, so the rarest share one.
function causeSeries(run) {
    const present = CAUSES.filter((name) => run.columns[name] !== 0 && name in run.columns).sort(
        (a, b) => statistic(run, "total", b) - statistic(run, "total", a),
    );
    const idle = ["causes.first_use", ...CAUSES].filter((name) => has(run, name)).slice(0, 1);
    const series = (present.length ? present : idle).map((name) =>
        counterSeries(run, name, CAUSE_COLOURS[afterDot(name)]),
    );
    const rest = series.length > PALETTE.length ? series.splice(PALETTE.length - 1) : [];
    const unused = PALETTE.filter(
        (colour) => series.every((s) => s.colour !== colour) && !(rest.length && colour === "grey"),
    );
    for (const s of series) s.colour ??= unused.pop();
    if (!rest.length) return series;
    return [
        ...series,
        {
            name: "other",
            colour: "grey",
            values: addColumns(rest.map((s) => s.values)),
            help: rest.map((s) => s.name).join(", "),
        },
    ];
}

function runTimelines(run) {
    // A pool that is mostly empty would flatten everything else.
    const roomy =
        3 * (statistic(run, "max", "pages.requested") + statistic(run, "max", "lru.retained")) <
        statistic(run, "max", "pages.pool");
    const styles = { "pages.pool": { dashed: 1, hidden: roomy }, "lru.free": { hidden: roomy } };
    const lines = (colours) =>
        Object.entries(colours)
            .filter(([name]) => name in run.columns)
            .map(([name, colour]) => counterSeries(run, name, colour, styles[name]));
    const drawn = (title, series, options) => series.length > 0 && timeline(title, series, options);
    return timelineSection([
        drawn("Redrawn pages by cause", causeSeries(run), { stacked: true }),
        drawn(`Cost (${COST_UNIT})`, lines({ "work.cost": "blue" }), { filled: true }),
        drawn("Pool use (pages)", lines({ "pages.mapped": "blue", "lru.retained": "sky", "lru.free": "line" }), {
            stacked: true,
        }),
        drawn(
            "Demand and overflow (pages)",
            lines({ "pages.requested": "blue", "pages.pool": "grey", "pages.overflow": "red" }),
        ),
        drawn(
            "Cached, invalidated and merged pages",
            lines({
                "pages.static_cached": "blue",
                "pages.dynamic_cached": "sky",
                "pages.static_invalidated": "red",
                "pages.dynamic_invalidated": "orange",
                "pages.new": "green",
                "pages.merged": "pink",
            }),
        ),
        drawn(
            "Churn (pages)",
            lines({
                "lru.churn": "red",
                "lru.evicted": "orange",
                "lru.expired": "pink",
                "lru.dropped": "green",
                "lru.revived": "blue",
            }),
        ),
        drawn("Dynamic resolution bias (levels)", lines({ "resolution.global_bias": "red" }), { filled: true }),
        drawn("Triangles", lines({ "work.static_triangles": "blue", "work.dynamic_triangles": "orange" }), {
            stacked: true,
        }),
        drawn(
            "Shading (pixel-light pairs)",
            lines({ "shading.coarser": "orange", "shading.missing": "red", "shading.over_light_limit": "blue" }),
        ),
        drawn("Stale pixels", lines({ "stale.pixels": "orange", "stale.unexplained_pixels": "red" })),
        pickedTimeline(
            "Any counter",
            countersFrom([run], "work.texels"),
            (name) => [counterSeries(run, name, "green")],
            { filled: true },
        ),
    ]);
}

// Those that all the runs have, with one moved to the front.
function countersFrom(runs, first) {
    const names = Object.keys(report.counters).filter((name) => runs.every((run) => name in run.columns));
    return names.sort((a, b) => Number(b === first) - Number(a === first));
}

function framesWith(run, name) {
    let count = 0;
    for (let row = run.summary.warmup; row < run.frames.length; row++) if (valueAt(run, name, row) > 0) count++;
    return count;
}

// As a summary gives it for a run that lacks these counters.
function pressureOf(run) {
    if (!has(run, "pages.pool", "pages.requested", "pages.overflow", "resolution.global_bias"))
        return run.summary.pool_pressure;
    const shortfall = (name) => ({
        frames: framesWith(run, name),
        total: statistic(run, "total", name),
        max: statistic(run, "max", name),
    });
    return {
        pool: statistic(run, "max", "pages.pool"),
        peak_requests: statistic(run, "max", "pages.requested"),
        overflow: shortfall("pages.overflow"),
        bias: shortfall("resolution.global_bias"),
    };
}

function pressureTiles({ pool, peak_requests, overflow, bias }, mebibytes) {
    return [
        tile("Peak demand", number(peak_requests), `of ${whole(pool)} (${number(mebibytes)} MiB)`),
        tile(
            "Overflow",
            overflow.frames ? plural(overflow.frames, "frame") : "None",
            `${plural(overflow.total, "request")} unserved`,
            overflow.frames,
        ),
        tile(
            "Lowered resolution",
            bias.frames ? plural(bias.frames, "frame") : "Never",
            `bias up to ${number(bias.max)}`,
            bias.frames,
        ),
    ];
}

function runTiles(run) {
    const of = (which, name) => statistic(run, which, name);
    const meanTile = (title, name) => tile(title, number(of("mean", name)), `worst ${number(of("max", name))}`);
    const redrawn = of("mean", "pages.new") + of("mean", "pages.dynamic_invalidated");
    const pressure = pressureOf(run);
    return html(
        "div",
        { class: "tiles" },
        has(run, "work.cost")
            ? meanTile("Cost per frame (ns)", "work.cost")
            : run.worst_by && meanTile(`${run.worst_by} per frame`, run.worst_by),
        has(run, "pages.new", "pages.dynamic_invalidated", "pages.mapped") &&
            tile(
                "Redrawn per frame",
                number(redrawn),
                `${percent(redrawn / (of("mean", "pages.mapped") || 1))} of mapped`,
            ),
        pressure && pressureTiles(pressure, run.pool_mib),
        has(run, "lru.churn") && tile("Churn", number(of("total", "lru.churn")), "evicted too soon"),
    );
}

const frameLink = (frame) => button("plain link", () => showFrame(frame), String(frame));

// To a costly frame, without the neighbours that would flatten it.
function spikeLink(run, frame) {
    const cost = (at) => valueAt(run, run.worst_by, rowAt(at));
    return button("plain link", () => showFrame(frame, (other) => cost(other) > 2 * cost(frame)), String(frame));
}

const mainCause = (pagesOf) =>
    CAUSES.filter(pagesOf)
        .sort((a, b) => pagesOf(b) - pagesOf(a))
        .map(afterDot)[0];

function worstFrames(run) {
    const rows = run.worst_frames.map((frame) => lowerBound(run.frames, frame));
    const total = (name, counters, more) =>
        has(run, ...counters) && {
            name,
            value: (row) => sum(counters.map((counter) => valueAt(run, counter, row))),
            ...more,
        };
    const markOf = (row) => markAt(run.frames[row]);
    return card(
        "",
        table(
            [
                { name: "Frame", text: true, value: (row) => run.frames[row], show: (frame) => spikeLink(run, frame) },
                rows.some(markOf) && { name: "Mark", text: true, value: markOf },
                run.worst_by !== "work.cost" && total(run.worst_by, [run.worst_by], { bar: true }),
                total("Cost (ns)", ["work.cost"], { bar: true }),
                total("Requested", ["pages.requested"]),
                total("Redrawn", ["pages.new", "pages.dynamic_invalidated"]),
                total("Overflow", ["pages.overflow"]),
                total("Triangles", ["work.static_triangles", "work.dynamic_triangles"]),
                has(run, ...CAUSES) && {
                    name: "Main cause",
                    text: true,
                    value: (row) => mainCause((name) => valueAt(run, name, row)),
                },
            ].filter(Boolean),
            rows,
        ),
    );
}

function marksSection(run) {
    const of = (name, which, counter, more) =>
        has(run, counter) && { name, value: (stretch) => counterIn(stretch[which], counter), ...more };
    const show = (label, stretch) =>
        button("plain link", () => showRange([stretch.first_frame, stretch.last_frame + 1]), label);
    return (
        run.stretches.some((stretch) => stretch.mark) &&
        section(
            "Marks",
            card(
                "",
                table(
                    [
                        { name: "Mark", text: true, value: (stretch) => stretch.mark ?? "(none)", show },
                        field("First frame", "first_frame", { show: (frame) => String(frame) }),
                        field("Frames", "frames"),
                        run.worst_by !== "work.cost" && of(`Mean ${run.worst_by}`, "mean", run.worst_by, { bar: true }),
                        of("Mean cost (ns)", "mean", "work.cost", { bar: true }),
                        of("Worst cost (ns)", "max", "work.cost"),
                        of("Peak demand", "max", "pages.requested"),
                        of("Overflow", "total", "pages.overflow"),
                        has(run, ...CAUSES) && {
                            name: "Main cause",
                            text: true,
                            value: (stretch) => mainCause((name) => counterIn(stretch.total, name)),
                        },
                    ].filter(Boolean),
                    run.stretches,
                ),
                run.more_stretches && dim(`Only the first ${whole(run.stretches.length)} are listed.`),
            ),
        )
    );
}

const counterColumn = {
    name: "Counter",
    text: true,
    value: (name) => name,
    hint: (name) => report.counters[name].meaning,
};

function countersTable(run) {
    const of = (name, which) => ({ name, value: (counter) => statistic(run, which, counter) });
    return card(
        "",
        table(
            [
                counterColumn,
                of("Total", "total"),
                of("Mean", "mean"),
                of("p95", "p95"),
                of("p99", "p99"),
                of("Max", "max"),
                {
                    name: "At frame",
                    value: (name) => (statistic(run, "max", name) ? statistic(run, "max_frame", name) : null),
                    show: frameLink,
                },
            ],
            countersFrom([run]),
        ),
    );
}

function settingsTable(runs, names) {
    const columns = runs.map((run) => ({
        name: run.label ?? "Value",
        value: (name) => run.header.settings?.[name],
        show: (value) => String(value),
    }));
    return table([{ name: "Setting", text: true, value: shortName }, ...columns], names);
}

function describe(run) {
    const { header, summary, frames } = run;
    return [
        plural(frames.length, "frame"),
        summary.warmup && `${whole(summary.warmup)} of warm-up`,
        `quality tier ${summary.tier ?? "none"}`,
        summary.render_resolution[0] && `rendered at ${summary.render_resolution.join("×")}`,
        header.counters && `only ${plural(header.counters.length, "counter")} recorded`,
        header.device,
    ]
        .filter(Boolean)
        .join(" · ");
}

const incomplete = (run) =>
    !run.summary.complete && note(`${run.name} is incomplete: the run was interrupted or failed.`);

function runPage(run) {
    useFrames([run]);
    return {
        title: run.header.trace ?? run.name,
        subtitle: describe(run),
        content: [
            incomplete(run),
            runTiles(run),
            report.explanation && findingsSection(report.explanation),
            runTimelines(run),
            report.explanation && [culpritsSection(report.explanation), analyzerSection(report.explanation)],
            run.worst_by &&
                section("Worst frames", worstFrames(run), report.pictures && picturesGrid(run, report.pictures)),
            marksSection(run),
            folded("All counters", countersTable(run)),
            folded("Settings", card("", settingsTable([run], Object.keys(run.header.settings ?? {})))),
            !report.explanation &&
                dim(prose("Add `--trace FILE` for findings, culprits and pictures of the worst frames.")),
        ],
    };
}
