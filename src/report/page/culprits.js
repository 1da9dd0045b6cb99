// What a replay of the trace adds: findings, culprits and pictures.

function findingsSection({ findings }) {
    const cards = findings.map((finding) =>
        card(
            prose(finding.text),
            dim(prose(finding.evidence)),
            html("p", {}, html("b", {}, "Change: "), prose(finding.suggestion)),
            finding.tried && html("p", {}, html("b", {}, "Tried: "), finding.tried.text),
        ),
    );
    return section(
        "Findings",
        cards.length ? html("div", { class: "grid thirds" }, cards) : dim("Nothing avoidable stands out."),
    );
}

const greatestKey = (counts) => Object.keys(counts).sort((a, b) => counts[b] - counts[a])[0];

function culpritsSection(explanation) {
    const id = (name) => field(name, "id", { text: true });
    const pages = field("Pages", "pages", { bar: true, help: "Redraws that it asked for, alone or with others" });
    const triangles = field("Triangles", "triangles", { bar: true });
    const group = field("Group", "group", { text: true });
    const blame = [
        pages,
        field("Exclusive", "exclusive_pages", { help: "Redraws that nothing else asked for" }),
        triangles,
        { name: "Main reason", text: true, value: (row) => greatestKey(row.reasons) },
    ];
    const listing = (title, rows, columns) => rows.length > 0 && card(title, table(columns, rows));
    const causes = Object.entries(explanation.causes)
        .filter(([, count]) => count)
        .sort((a, b) => b[1] - a[1])
        .map(([name, count]) => ({ id: name, pages: count, triangles: explanation.cause_triangles[name] }));
    return section(
        "Culprits",
        grid(
            listing(
                "Instances that invalidate",
                explanation.instances.filter((row) => row.pages),
                [id("Instance"), ...blame],
            ),
            listing("Groups", explanation.groups, [id("Group"), ...blame]),
            listing("Causes", causes, [
                { ...id("Cause"), hint: (row) => report.counters[`causes.${row.id}`].meaning },
                field("Pages", "pages", { bar: true }),
                { name: "Share", value: (row) => row.pages / explanation.total.pages, show: (share) => percent(share) },
                triangles,
            ]),
            listing("Lights", explanation.lights, [
                id("Light"),
                field("Pages", "pages", { bar: true }),
                field("Requested", "requested"),
                triangles,
                { name: "Main cause", text: true, value: (row) => greatestKey(row.causes) },
            ]),
            listing("Lights in frames that overflow", explanation.overflow_lights, [
                id("Light"),
                field("Requested", "overflow_demand", { bar: true }),
                field("Unserved", "overflow"),
            ]),
            listing("Most triangles", explanation.heaviest, [id("Instance"), group, triangles, pages]),
            listing("Most large jobs", explanation.large_jobs, [
                id("Instance"),
                group,
                field("Large jobs", "large_jobs", { bar: true }),
                triangles,
            ]),
            listing("Unchanged transforms", explanation.resends, [
                id("Instance"),
                group,
                field("Sent again", "resends", { bar: true }),
                pages,
            ]),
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
