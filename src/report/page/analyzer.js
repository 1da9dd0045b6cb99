// The trace analyzer: the map from above, levels, and histograms of reuse.
// A colour for each shade, from no cost up. Only a report with an explanation has it.
const HEAT = report.heat_scale;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const shadeLimit = (shade, most) => most / HEAT.ratio ** (HEAT.colours.length - 1 - shade);
const shadeOf = (cost, most) => (cost ? HEAT.colours.findIndex((_, i) => i > 0 && cost <= shadeLimit(i, most)) : 0);

// In cells. One path for each shade keeps the page small.
function mapLayers({ x, z, cell_size, rows, paths }, most) {
    const squares = HEAT.colours.map(() => "");
    for (const [row, costs] of rows.entries())
        for (const [column, cost] of costs.entries()) squares[shadeOf(cost, most)] += `M${column} ${row}h1v1h-1z`;
    const point = ([east, south]) => `${(east - x) / cell_size} ${(south - z) / cell_size}`;
    const route = paths.map((points) => `M${point(points[0])}L${points.map(point).join(" ")}`).join("");
    return [
        squares.map((d, shade) => svg("path", { d, fill: HEAT.colours[shade], "shape-rendering": "crispEdges" })),
        svg("path", { d: route, class: "route", stroke: HEAT.path }),
    ];
}

function mapCard(map, total) {
    const { rows, cell_size } = map;
    const [width, height] = [rows[0].length, rows.length];
    const most = largest(rows.map(largest));
    const hottest = rows.findIndex((costs) => costs.includes(most));
    const marker = svg("rect", { width: 1, height: 1, class: "cell" });
    const readout = html("p", { class: "readout", "aria-live": "polite" });
    let chosen = [rows[hottest].indexOf(most), hottest];
    function show(cell) {
        const [column, row] = cell;
        const [east, south] = [map.x + (column + 0.5) * cell_size, map.z + (row + 0.5) * cell_size].map(number);
        fill(marker, { x: column, y: row }, []);
        readout.textContent = `Around x = ${east} m, z = ${south} m: ${whole(rows[row][column])} ns`;
    }
    const within = (column, row) => [clamp(column, 0, width - 1), clamp(row, 0, height - 1)];
    function cellAt({ clientX, clientY }) {
        const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
        return within(Math.floor(x), Math.floor(y));
    }
    function keydown(event) {
        const step = ARROWS[event.key]?.map((length) => length * (event.shiftKey ? 10 : 1));
        if (!step) return;
        event.preventDefault();
        show((chosen = within(chosen[0] + step[0], chosen[1] + step[1])));
    }
    const picture = svg(
        "svg",
        {
            class: "map",
            viewBox: `0 0 ${width} ${height}`,
            tabindex: 0,
            role: "img",
            "aria-label": "The cost from above. Arrow keys choose a cell.",
            mousemove: (event) => show(cellAt(event)),
            mouseleave: () => show(chosen),
            click: (event) => show((chosen = cellAt(event))),
            keydown,
        },
        mapLayers(map, most),
        marker,
    );
    show(chosen);
    const key = (colour, name) => html("span", {}, swatch(colour), name);
    return card(
        `Cost from above (${COST_UNIT})`,
        picture,
        readout,
        html(
            "div",
            { class: "legend" },
            HEAT.colours.map((colour, shade) => shade > 0 && key(colour, `≤ ${compact(shadeLimit(shade, most))}`)),
            key(HEAT.path, "camera"),
        ),
        dim(
            `${number(width * cell_size)} by ${number(height * cell_size)} m, in cells of ${number(cell_size)} m; `,
            `x runs right and z down. ${percent(map.elsewhere / total)} of the cost is off the map.`,
        ),
    );
}

function levelsCard({ levels, total }) {
    return card(
        "Lights and levels",
        table(
            [
                field("Light", "light", { text: true }),
                field("Level", "level", { pinned: true, help: "A clipmap level, or a local light's mip" }),
                field("Requested", "requested", { bar: true }),
                field("Hits", "hits", { help: "Requests whose page was in the pool" }),
                { name: "Hit rate", value: (row) => row.hits / row.requested, show: (share) => percent(share) },
                field("Redrawn", "redrawn"),
                costColumns(total),
            ].flat(),
            levels,
        ),
    );
}

function histogramCard(title, meaning, [unit, noun], bins, ...more) {
    const all = [...bins.slice(bins.findIndex((bin) => bin.count)), ...more.filter((bin) => bin.count)];
    const count = sum(all.map((bin) => bin.count));
    const columns = [
        field(unit, "up_to", { text: true, show: (limit, bin) => bin.name ?? `up to ${whole(limit)}` }),
        field(noun, "count"),
        { name: "Share", value: (bin) => bin.count / count, show: (share) => percent(share), bar: true },
    ];
    return count > 0 && fill(card(title, table(columns, all), dim(meaning)), { class: "card histogram" }, []);
}

function analyzerSection(explanation) {
    const { map, levels, total } = explanation;
    return section(
        "Where and when",
        grid(
            map.rows.some((costs) => costs.some(Boolean)) && mapCard(map, total.cost),
            levels.length > 0 && levelsCard(explanation),
            histogramCard(
                "Reuse distance",
                "The pages requested since a page's previous request. An LRU pool of that size still holds it.",
                ["Pages", "Requests"],
                explanation.reuse_distances,
                { name: "first request", up_to: Infinity, count: total.first_requests },
            ),
            histogramCard(
                "Page lifetime",
                "From the frame in which a page enters the pool to its last request before it leaves.",
                ["Frames", "Pages"],
                explanation.page_lifetimes,
            ),
        ),
    );
}
