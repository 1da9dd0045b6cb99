// What a replay of the trace adds: findings, culprits and pictures.

function cureParts({ suggestion, options, tried }, index) {
    const failed = tried && !tried.helped;
    return html(
        "div",
        { class: failed ? "cure dim" : "cure" },
        html("p", {}, html("b", {}, failed ? "Did not help: " : index ? "Or: " : "Change: "), prose(suggestion)),
        options && html("pre", { tabindex: 0 }, options),
        tried && html("p", {}, html("b", {}, "Tried: "), tried.text),
    );
}

function findingsSection({ findings }) {
    const findingCard = (finding) =>
        card(prose(finding.text), dim(prose(finding.evidence)), [finding, ...finding.alternatives].map(cureParts));
    const cards = (some) => html("div", { class: "grid thirds" }, some.map(findingCard));
    const inVain = findings.filter(({ tried }) => tried && !tried.helped);
    const others = findings.filter((finding) => !inVain.includes(finding));
    return section(
        "Findings",
        others.length ? cards(others) : dim("Nothing avoidable stands out."),
        inVain.length > 0 && folded("Nothing that was tried helped with these", cards(inVain)),
    );
}

const costColumns = (total) => [
    field("Cost (ns)", "cost", { bar: true, help: `In ${COST_UNIT}` }),
    { name: "Share", value: (row) => row.cost / (total.cost || 1), show: (share) => percent(share) },
];

function culpritsSection(explanation) {
    const { total } = explanation;
    const id = (name) => field(name, "id", { text: true });
    const pages = field("Pages", "pages", { help: "Redraws that it asked for, alone or with others" });
    const triangles = field("Triangles", "triangles");
    const group = field("Group", "group", { text: true });
    const [cost] = costColumns(total);
    const listing = (title, rows, ...columns) => rows.length > 0 && card(title, table(columns.flat(), rows));
    // What a ranking leaves out gets one row, so that it adds up.
    function costs(title, name, rows, ...columns) {
        const rest = total.cost - sum(rows.map((row) => row.cost));
        const all = [...rows, { id: "(the rest)", cost: rest }].filter((row) => row.cost || row.pages);
        return listing(title, all, name, costColumns(total), ...columns);
    }
    const upkeep = { id: "(page upkeep)", cost: total.upkeep_cost };
    const withUpkeep = (rows) => (rows.some((row) => row.ownerless) ? rows : [...rows, upkeep]);
    const exclusive = field("Exclusive", "exclusive_pages", { help: "Redraws that nothing else asked for" });
    const main = (name) => field(name, "main_reason", { text: true });
    const ofCasters = [pages, exclusive, triangles, main("Main reason")];
    const ofLights = [field("Pages", "pages"), field("Requested", "requested"), triangles, main("Main cause")];
    const causes = Object.entries(explanation.cause_costs)
        .sort((a, b) => b[1] - a[1])
        .map(([id, cost]) => ({ id, cost, pages: explanation.causes[id], triangles: explanation.cause_triangles[id] }));
    const bar = (name, key) => field(name, key, { bar: true });
    const instance = [id("Instance"), group];
    const cause = { ...id("Cause"), hint: (row) => report.counters[`causes.${row.id}`]?.meaning };
    return section(
        "Culprits",
        grid(
            costs("Groups", id("Group"), withUpkeep(explanation.groups), ofCasters),
            costs("Instances", id("Instance"), withUpkeep(explanation.instances), ofCasters),
            costs("Causes", cause, causes, field("Pages", "pages"), triangles),
            costs("Lights", id("Light"), explanation.lights, ofLights),
            explanation.lights.some((light) => light.group && light.group !== light.id) &&
                costs("Groups of lights", id("Group"), explanation.light_groups, ofLights),
            listing("Lights in frames that overflow", explanation.overflow_lights, [
                id("Light"),
                bar("Requested", "overflow_demand"),
                field("Unserved", "overflow"),
            ]),
            listing("Most triangles", explanation.heaviest, instance, bar("Triangles", "triangles"), cost),
            listing("Most large jobs", explanation.large_jobs, instance, bar("Large jobs", "large_jobs"), triangles),
            listing("Unchanged transforms", explanation.resends, instance, bar("Sent again", "resends"), cost),
        ),
    );
}

function picturesGrid(run, { frames, legend }) {
    return html(
        "div",
        { class: "grid thirds" },
        frames.map(({ frame, lit, cause }) => {
            const pagesOf = (name) =>
                has(run, `causes.${name}`) ? valueAt(run, `causes.${name}`, lowerBound(run.frames, frame)) : NaN;
            const keys = Object.entries(legend)
                .filter(([name]) => name === "cached" || pagesOf(name) !== 0)
                .map(([name, colour]) =>
                    html("span", {}, swatch(colour), name, pagesOf(name) > 0 && html("b", {}, whole(pagesOf(name)))),
                );
            return card(
                ["Frame ", spikeLink(run, frame)],
                html("img", { src: lit, alt: `Frame ${frame}, lit` }),
                html("img", { src: cause, alt: `Frame ${frame}, by cause of redraw` }),
                html("div", { class: "legend" }, keys),
            );
        }),
    );
}
