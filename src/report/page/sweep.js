// A sweep: its ranking, its fronts of work against error and memory, and new pages against pool size.
const POOL_SETTINGS = ["r.Shadow.Virtual.MaxPhysicalPages", "sg.ShadowQuality"];
const TABULATED = ["time.shadow_ms", "work.cost", "pages.new", "lru.churn"];
const TIERS = ["low", "medium", "high", "epic", "cinematic"];

const settingText = (name, value) => String((name === "sg.ShadowQuality" && TIERS[value]) || value);
const describeSettings = (entries) =>
    entries.map(([name, value]) => `${shortName(name)}=${settingText(name, value)}`).join(", ");

const hasError = (rank) => "error_percent" in rank;
const workTitle = (name) => (name === "work.cost" ? `Cost per frame (${COST_UNIT})` : `${name} per frame`);
const tieText = (rank) => (rank.tied ? ", tied" : "");

function pointOf(rank, x, y) {
    const figures = [
        `${number(rank.mib)} MiB`,
        hasError(rank) && `error ${number(rank.error_percent)}%`,
        "shadow_ms" in rank && `${number(rank.shadow_ms)} ms`,
        rank.cost !== null && `cost ${number(rank.cost)} ns`,
        rank.new !== null && `${number(rank.new)} new pages`,
    ];
    const hint =
        `Rank ${rank.rank}${tieText(rank)}: ${describeSettings(Object.entries(rank.settings))}\n` +
        [...figures.filter(Boolean), ...rank.flaws].join(", ");
    return { x, y, hint, hollow: rank.flaws.length > 0 };
}

// The front is joined by a line where it has only the plot's two dimensions.
function frontLines(ranks, key, joined) {
    const point = (rank) => ({
        ...pointOf(rank, rank[key], rank.work),
        label: rank.front && `#${rank.rank}${tieText(rank)}`,
    });
    const line = (name, colour, belongs) => ({
        name,
        colour,
        points: ranks
            .filter(belongs)
            .map(point)
            .sort((a, b) => a.x - b.x),
    });
    const excluded = (rank) => !hasError(rank) && rank.flaws.length > 0;
    return [
        { ...line("the front", "blue", (rank) => rank.front), joined },
        line("gives up quality", "orange", excluded),
        line("beaten", "grey", (rank) => !rank.front && !excluded(rank)),
    ];
}

function errorCard(ranks, workName) {
    const front = ranks.filter((rank) => rank.front);
    const onePool = front.every((rank) => rank.mib === front[0].mib);
    return xyCard(
        "Work against error",
        evenAxis("Error (% of pairs)"),
        workTitle(workName),
        frontLines(ranks, "error_percent", onePool),
        dim(
            "Nothing beats a point of the front in error, work and memory at once. ",
            !onePool && "Some are on it only for their smaller pool. ",
            ranks.some((rank) => rank.flaws.length) && "Hollow points overflow. ",
            "Point at one for its settings.",
        ),
    );
}

function memoryCard(ranks, workName) {
    const flaws = hasError(ranks[0]) ? "overflow" : "overflow, or are blurrier or staler than the best";
    return xyCard(
        "Memory against work",
        doublingAxis("Pool (MiB)"),
        workTitle(workName),
        frontLines(ranks, "mib", !hasError(ranks[0])),
        dim(`Hollow points ${flaws}. Point at one for its settings.`),
    );
}

function curveCard(ranks) {
    const families = groupBy(ranks, (rank) =>
        describeSettings(Object.entries(rank.settings).filter(([setting]) => !POOL_SETTINGS.includes(setting))),
    );
    const lines = [...families]
        .slice(0, PALETTE.length)
        .map(([name, members], i) => ({
            name,
            colour: PALETTE[i],
            joined: true,
            points: members.map((rank) => pointOf(rank, rank.pool, rank.new)).sort((a, b) => a.x - b.x),
        }));
    const title = "New pages against pool size";
    if (ranks.every((rank) => rank.pool === ranks[0].pool))
        return card(title, dim(prose("This sweep has one pool size. Vary `MaxPhysicalPages`, or run `vsmsim curve`.")));
    const curves = groupBy(lines, (line) => line.points.map(({ x, y }) => [x, y]).join(" "));
    return xyCard(
        title,
        doublingAxis("Pool (pages)"),
        "New pages per frame",
        lines,
        [...curves.values()]
            .filter((equals) => equals.length > 1)
            .map((equals) => dim(`Tied in new pages at every size: ${equals.map((line) => line.name).join("; ")}.`)),
        ranks.some((rank) => rank.flaws.length) &&
            dim("A hollow point may have few new pages only because it gives up quality."),
        families.size > lines.length &&
            dim(`The best ${lines.length} of ${whole(families.size)} combinations are drawn.`),
    );
}

const configurationColumns = (varied) => [
    field("Rank", "rank", { text: true, show: (place, rank) => `${place}${rank.tied ? "\u00a0tied" : ""}` }),
    ...varied.map((name) => ({
        name: shortName(name),
        pinned: true,
        value: (rank) => rank.settings[name],
        show: (value) => settingText(name, value),
    })),
];

function rankingTable(ranks, varied, workName) {
    const recorded = (name, key, more) => (ranks[0][key] ?? null) !== null && field(name, key, more);
    const varies = (key) => ranks.some((rank) => rank[key] !== ranks[0][key]);
    return table(
        [
            ...configurationColumns(varied),
            recorded("Error %", "error_percent", { bar: true }),
            recorded("time.shadow_ms", "shadow_ms", { bar: true }),
            recorded("p99 ms", "p99_shadow_ms"),
            recorded("Worst ms", "worst_shadow_ms"),
            workName && !TABULATED.includes(workName) && field(workName, "work", { bar: true }),
            recorded("Cost (ns)", "cost", { bar: true }),
            recorded("p99", "p99_cost"),
            recorded("Worst frame", "worst_cost"),
            recorded("New", "new"),
            recorded("Churn", "churn"),
            recorded("Overflow", "overflow"),
            recorded("MiB", "mib"),
            recorded("Dynamic bias", "dynamic_bias"),
            varies("setting_bias") && field("Set bias", "setting_bias"),
            varies("deferred") && field("Deferred", "deferred"),
            varies("stale_pixels") && field("Stale pixels", "stale_pixels"),
            {
                name: "Verdict",
                text: true,
                value: (rank) => [rank.front && "on the front", ...rank.flaws].filter(Boolean).join(", "),
            },
        ].filter(Boolean),
        ranks,
    );
}

function spreadColumns(ranks, key, name, signed, unsigned) {
    const traces = largest(ranks.map((rank) => rank.change?.[key]?.traces ?? 0));
    const column = (title, figure, show) => ({ name: title, value: (rank) => rank.change?.[key]?.[figure], show });
    return [
        column(name, "mean", signed),
        column("Deviation", "deviation", unsigned),
        column("Least", "min", signed),
        column("Most", "max", signed),
    ].slice(0, traces > 1 ? undefined : traces);
}

function changeSection(ranks, { varied, baseline: named }, workName) {
    const baseline = ranks.find((rank) => rank.change)?.change.baseline;
    if (!baseline || ranks.length < 2) return null;
    const ofHundred = (format) => (value) => format(value / 100);
    const signed = numberFormat({ maximumFractionDigits: 3, signDisplay: "exceptZero" });
    const work = spreadColumns(ranks, "work_percent", workName, ofHundred(signedPercent), ofHundred(percent));
    const error = spreadColumns(ranks, "error_points", "Error points", signed, precise);
    const remark = dim(
        `Against ${describeSettings(Object.entries(named ?? baseline))}`,
        named && Object.keys(named).length < varied.length ? ", with the other settings equal. " : ". ",
        work.length + error.length > 2 && "The mean of the changes on each trace, their standard deviation and range.",
    );
    return section("Change", card("", table([...configurationColumns(varied), ...work, ...error], ranks), remark));
}

function rankingView(sweep, index) {
    const { trace, ranking: ranks, ranked_by: workName } = sweep.rankings[index];
    if (!ranks.length) return [note("No configuration has complete stats.")];
    const measured = hasError(ranks[0]);
    const plots = workName && [
        measured && errorCard(ranks, workName),
        (!measured || ranks.some((rank) => rank.mib !== ranks[0].mib)) && memoryCard(ranks, workName),
        ranks[0].new !== null && curveCard(ranks),
    ];
    return [
        plots && section(trace ? `Trade-offs on ${trace}` : "Trade-offs", grid(plots)),
        section(
            "Ranking",
            card(
                "",
                rankingTable(ranks, sweep.varied, workName),
                dim(
                    "Figures are means per frame. ",
                    measured
                        ? "The front comes first, and within it the least error. "
                        : "Whatever gives up quality ranks behind whatever does not. ",
                    `Then ${workName ?? "memory"} decides. `,
                    "Equals share a rank. Click a heading to sort.",
                ),
            ),
        ),
        changeSection(ranks, sweep, workName),
    ];
}

function sweepPage(sweep) {
    const view = html("div", {}, rankingView(sweep, 0));
    const choose = (index) => view.replaceChildren(...rankingView(sweep, index).filter(Boolean));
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
