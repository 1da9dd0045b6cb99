// A timeline as SVG: the frames, series and scale that it shows now.

// Outlines that hold each value until the next frame, one for each run of frames that have values.
function stepOutlines(rows, valueOf, x, y) {
    const outlines = [[]];
    rows.slice(0, -1).forEach((row, i) => {
        const [value, left, right] = [valueOf(row), x(row[0]), x(rows[i + 1][0])];
        if (Number.isNaN(value)) outlines.push([]);
        else if (left < right) outlines.at(-1).push([left, y(value)], [right, y(value)]);
    });
    return outlines.filter((outline) => outline.length);
}

function timelineFigure(chart, size) {
    const [[first, end], [low, high]] = [shownRange(), chart.graph.yAxisRange()];
    const across = acrossPlot(first, end, size);
    const up = upPlot(low, high, size);
    const x = (frame) => across(clamp(frame, first, end));
    const y = (value) => up(clamp(value, low, high));
    const [rows, order] = [plottedRows(chart), drawingOrder(chart)];
    const shapes = order.map((series, i) => {
        const stackedOn = (row) => sum(row.slice(1).filter((_, other) => other >= i && !order[other].hidden));
        const colour = `var(--${series.colour})`;
        const shape = (points) =>
            chart.stacked
                ? svg("polygon", {
                      points: [[points[0][0], y(0)], ...points, [points.at(-1)[0], y(0)]].join(" "),
                      style: `fill: ${colour}; stroke: ${colour}`,
                  })
                : svg("polyline", {
                      points: points.join(" "),
                      "stroke-dasharray": dashesOf(series)?.join(" "),
                      style: `fill: none; stroke: ${colour}; stroke-width: 1.5`,
                  });
        return !series.hidden && stepOutlines(rows, chart.stacked ? stackedOn : (row) => row[i + 1], x, y).map(shape);
    });
    const warmup = svg("rect", {
        x: x(first),
        y: y(high),
        width: x(timelines.warmupEnd ?? first) - x(first),
        height: y(low) - y(high),
        style: "fill: var(--grey); opacity: 0.15",
    });
    const ticks = (from, to) => roundTicks(from, to).filter((tick) => tick >= from && tick <= to);
    return figure(
        size,
        { title: "Frame", ticks: ticks(first, end).filter(Number.isInteger), at: x, show: String },
        { ticks: ticks(low, high), at: y, show: compact },
        warmup,
        shapes,
    );
}
