// Several runs laid over each other, and their differences from the first.
const OVERLAID = [
    "work.cost",
    "time.shadow_ms",
    "pages.requested",
    "pages.new",
    "pages.dynamic_invalidated",
    "pages.static_invalidated",
    "pages.overflow",
    "lru.churn",
    "resolution.global_bias",
];

const change = (before, after) => (before === after ? 0 : (after - before) / before);
const changeText = (share) => (share === 0 ? "same" : Number.isFinite(share) ? signedPercent(share) : "from 0");

// Over the frames that both runs have.
function difference(a, b, name) {
    const before = valuesOf(a, name);
    const values = valuesOf(b, name).map((value, row) => value - before[row]);
    const first = values.findIndex(Boolean);
    return { values, firstFrame: first < 0 ? null : timelines.frames[first] };
}

function comparedTimelines(runs) {
    const [base, ...others] = runs;
    const overlay = (name) =>
        runs.map((run, i) => counterSeries(run, name, PALETTE[i], { name: run.label, dashed: i }));
    const gaps = (name) =>
        others.map((run, i) => ({
            name: `${run.label} − ${base.label}`,
            colour: PALETTE[i + 1],
            dashed: i,
            ...difference(base, run, name),
        }));
    const names = countersFrom(runs, "work.cost");
    const [first, ...rest] = OVERLAID.filter(
        (name) => names.includes(name) && runs.some((run) => run.columns[name] !== 0),
    );
    return timelineSection([
        first && timeline(first, overlay(first)),
        pickedTimeline("Difference in", names, gaps, { filled: true }),
        ...rest.map((name) => timeline(name, overlay(name))),
        pickedTimeline("Any counter", countersFrom(runs, "work.dynamic_triangles"), overlay),
    ]);
}

function differencesTable(runs, rows) {
    const [base, ...others] = runs;
    const of = (run, which, title) => ({
        name: `${title} ${run.label}`,
        value: ({ name }) => statistic(run, which, name),
    });
    const changeOf = (run) => ({
        name: others.length > 1 ? `${run.label} against A` : "Change",
        show: changeText,
        value: ({ name }) => change(statistic(base, "mean", name), statistic(run, "mean", name)),
    });
    return table(
        [
            { ...counterColumn, value: ({ name }) => name, hint: ({ name }) => counterColumn.hint(name) },
            ...runs.map((run) => of(run, "mean", "Mean")),
            ...others.map(changeOf),
            ...runs.map((run) => of(run, "max", "Max")),
            field("First differs at", "firstFrame", { show: frameLink }),
        ],
        rows,
    );
}

function comparedTiles([a, b]) {
    const titles = {
        "work.cost": "Cost per frame (ns)",
        "pages.new": "New pages",
        "pages.dynamic_invalidated": "Invalidated pages",
        "pages.overflow": "Overflow",
        "lru.churn": "Churn",
        "resolution.global_bias": "Resolution bias",
    };
    const shared = Object.entries(titles).filter(([name]) => has(a, name) && has(b, name));
    return html(
        "div",
        { class: "tiles" },
        shared.map(([name, title]) => {
            const [before, after] = [a, b].map((run) => statistic(run, "mean", name));
            return tile(
                title,
                changeText(change(before, after)),
                `A ${number(before)} → B ${number(after)}`,
                after > before,
            );
        }),
    );
}

function notesCard(others) {
    const list = (notes) =>
        html(
            "ul",
            {},
            notes.map((text) => html("li", {}, text)),
        );
    return card(
        "",
        others.map((run, i) => [
            html("h3", {}, `From A to ${run.label}`),
            report.notes[i].length ? list(report.notes[i]) : dim("No difference in their inputs is known."),
        ]),
    );
}

function comparePage(runs) {
    useFrames(runs);
    runs.forEach((run, i) => (run.label = String.fromCharCode(65 + i)));
    const [base, ...others] = runs;
    const varies = (valueOf) => others.some((run) => valueOf(run) !== valueOf(base));
    const settings = [...new Set(runs.flatMap((run) => Object.keys(run.header.settings ?? {})))].filter((name) =>
        varies((run) => run.header.settings?.[name]),
    );
    const differing = countersFrom(runs)
        .map((name) => ({
            name,
            firstFrame: Math.min(...others.map((run) => difference(base, run, name).firstFrame ?? Infinity)),
        }))
        .filter((row) => Number.isFinite(row.firstFrame));
    const label = (text, run) => [swatch(`var(--${PALETTE[runs.indexOf(run)]})`), text];
    const listing = table(
        [
            field("Run", "label", { text: true, show: label }),
            field("File", "name", { text: true, pinned: true }),
            { name: "Trace", text: true, value: (run) => run.header.trace },
            { name: "Frames", value: (run) => run.frames.length },
        ],
        runs,
    );
    return {
        title: `${runs.length} runs compared`,
        subtitle: `A is the baseline: ${describe(base)}`,
        content: [
            runs.map(incomplete),
            varies((run) => `${run.frames[0]}:${run.frames.length}`) &&
                note("The runs cover different frames, so their means do not compare like with like."),
            runs.length === 2 && comparedTiles(runs),
            section(
                "Runs",
                grid(
                    card("", listing),
                    notesCard(others),
                    settings.length > 0 && card("", settingsTable(runs, settings)),
                ),
            ),
            comparedTimelines(runs),
            section(
                "Differences",
                card(
                    "",
                    differing.length
                        ? differencesTable(runs, differing)
                        : dim("Every counter is the same in every frame, as far as the runs share them."),
                ),
            ),
        ],
    };
}
