// A sweep: its ranking, the front of memory against work, and new pages against pool size.
const POOL_SETTINGS = ["r.Shadow.Virtual.MaxPhysicalPages", "sg.ShadowQuality"];
const TABULATED = ["work.cost", "pages.new", "lru.churn"];
const TIERS = ["low", "medium", "high", "epic", "cinematic"];

const settingText = (name, value) => String((name === "sg.ShadowQuality" && TIERS[value]) || value);
const describeSettings = (entries) =>
    entries.map(([name, value]) => `${shortName(name)}=${settingText(name, value)}`).join(", ");

const tieText = (rank) => (rank.tied ? ", tied" : "");

function pointOf(rank, x, y) {
    const figures = [
        `${number(rank.mib)} MiB`,
        rank.cost !== null && `cost ${number(rank.cost)}`,
        rank.new !== null && `${number(rank.new)} new pages`,
    ];
    const hint =
        `Rank ${rank.rank}${tieText(rank)}: ${describeSettings(Object.entries(rank.settings))}\n` +
        [...figures.filter(Boolean), ...rank.flaws].join(", ");
    return { x, y, hint, hollow: rank.flaws.length > 0 };
}

// Those without a flaw that no other such beats in both memory and work.
function frontOf(ranks) {
    const sound = ranks.filter((rank) => !rank.flaws.length).sort((a, b) => a.mib - b.mib || a.work - b.work);
    const belongs = (rank, last) =>
        !last || rank.work < last.work || (rank.work === last.work && rank.mib === last.mib);
    return sound.reduce((front, rank) => (belongs(rank, front.at(-1)) ? [...front, rank] : front), []);
}

function frontCard(ranks, front, workName) {
    const label = (rank) => front.includes(rank) && `#${rank.rank}${tieText(rank)}`;
    const point = (rank) => ({ ...pointOf(rank, rank.mib, rank.work), label: label(rank) });
    const line = (name, colour, members, joined) => ({ name, colour, joined, points: members.map(point) });
    const lines = [
        line("the front", "blue", front, true),
        line(
            "gives up quality",
            "orange",
            ranks.filter((rank) => rank.flaws.length),
        ),
        line(
            "beaten",
            "grey",
            ranks.filter((rank) => !rank.flaws.length && !front.includes(rank)),
        ),
    ];
    return xyCard(
        "Memory against work",
        "Pool (MiB)",
        `${workName === "work.cost" ? "Cost" : workName} per frame`,
        lines,
        dim("Hollow points overflow, or are blurrier or staler than the best. Point at one for its settings."),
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
        "Pool (pages)",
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

function rankingTable(ranks, front, workName) {
    const recorded = (name, key, more) => ranks[0][key] !== null && field(name, key, more);
    const varies = (key) => ranks.some((rank) => rank[key] !== ranks[0][key]);
    return table(
        [
            field("Rank", "rank", { text: true, show: (place, rank) => `${place}${rank.tied ? "\u00a0tied" : ""}` }),
            ...Object.keys(ranks[0].settings).map((name) => ({
                name: shortName(name),
                pinned: true,
                value: (rank) => rank.settings[name],
                show: (value) => settingText(name, value),
            })),
            workName && !TABULATED.includes(workName) && field(workName, "work", { bar: true }),
            recorded("Cost", "cost", { bar: true }),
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
                value: (rank) => (front.includes(rank) ? "on the front" : rank.flaws.join(", ")),
            },
        ].filter(Boolean),
        ranks,
    );
}

function rankingView({ trace, ranking: ranks, ranked_by: workName }) {
    if (!ranks.length) return [note("No configuration has complete stats.")];
    const front = workName ? frontOf(ranks) : [];
    const plots = [workName && frontCard(ranks, front, workName), ranks[0].new !== null && curveCard(ranks)];
    return [
        workName && section(trace ? `Trade-offs on ${trace}` : "Trade-offs", grid(plots)),
        section(
            "Ranking",
            card(
                "",
                rankingTable(ranks, front, workName),
                dim(
                    "Figures are means per frame. Whatever gives up quality ranks behind whatever does not. ",
                    `Then ${workName ?? "memory"} decides. `,
                    "Equals share a rank. Click a heading to sort.",
                ),
            ),
        ),
    ];
}

function sweepPage(sweep) {
    const view = html("div", {}, rankingView(sweep.rankings[0]));
    const choose = (index) => view.replaceChildren(...rankingView(sweep.rankings[index]).filter(Boolean));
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
