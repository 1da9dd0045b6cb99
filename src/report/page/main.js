// Builds the page that the data calls for, and follows the reader's theme.

function setTheme(dark) {
    document.documentElement.classList.toggle("dark", dark);
    themeButton.textContent = dark ? "Light" : "Dark";
    if (timelines.charts.length) zoomTo(timelines.range);
}

const themeButton = button("", () => setTheme(!document.documentElement.classList.contains("dark")));
const page = report.sweep
    ? sweepPage(report.sweep)
    : report.runs.length > 1
      ? comparePage(report.runs)
      : runPage(report.runs[0]);
document.title = `${page.title} · vsmsim`;
fill(document.body, {}, [
    html(
        "header",
        {},
        html("div", {}, html("h1", {}, page.title), dim(`${page.subtitle} · vsmsim ${report.version}`)),
        themeButton,
    ),
    html("main", {}, report.caveat && note(report.caveat), page.content),
]);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
setTheme(prefersDark.matches);
