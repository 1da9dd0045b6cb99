#include "report/browser.h"

#include "base/json_writer.h"
#include "base/memory.h"
#include "base/text.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// The browser reads the first and writes the second. Patience only keeps a broken test from hanging.
enum { COMMAND_FD = 3, REPLY_FD = 4, PATIENCE_SECONDS = 120, SWIPE_STEPS = 8 };

typedef struct {
    double x, y;
} Point;

static struct {
    pid_t process;
    FILE *replies;
    const char *session;
    int last_id;
    const cJSON **events; // stb_ds: since the last command that cleared them
    Point mouse;
} browser;

static const char *as_json(const char *text) {
    char *json = NULL;
    size_t length = 0;
    JsonWriter writer = {.stream = open_text_stream(&json, &length)};
    json_write_text(&writer, NULL, text);
    fclose(writer.stream);
    const char *kept = textf("%s", json);
    free(json);
    return kept;
}

static const cJSON *receive(void) {
    char *text = NULL;
    size_t capacity = 0;
    bool received = getdelim(&text, &capacity, '\0', browser.replies) > 0;
    const char *kept = textf("%s", received ? text : "");
    free(text);
    if (!received)
        fail_msg("The browser does not answer:\n%s", file_text(scratch_path("browser.log")));
    const cJSON *message = parsed_json(kept);
    const char *event = json_at(message, "method") ? text_at(message, "method") : "";
    if (json_at(message, "error") || text_equal(event, "Log.entryAdded") ||
        text_equal(event, "Runtime.consoleAPICalled") || text_equal(event, "Runtime.exceptionThrown") ||
        json_at(message, "result.exceptionDetails"))
        fail_msg("%s", kept);
    if (*event)
        arrput(browser.events, message);
    return message;
}

static void send_command(const char *method, const char *parameters) {
    const char *session = browser.session ? textf(",\"sessionId\":\"%s\"", browser.session) : "";
    const char *text =
        textf("{\"id\":%d,\"method\":\"%s\",\"params\":{%s}%s}", ++browser.last_id, method, parameters, session);
    (void)send(fileno(browser.replies), text, strlen(text) + 1, MSG_NOSIGNAL); // receive() reports a failure
}

static const cJSON *call(const char *method, const char *parameters) {
    send_command(method, parameters);
    for (;;) {
        const cJSON *message = receive();
        if (json_at(message, "id") && number_at(message, "id") == browser.last_id)
            return json_at(message, "result");
    }
}

// The first such event since the list was cleared. `state` is NULL for any.
static const cJSON *await_event(const char *method, const char *state) {
    for (size_t i = 0;; i++) {
        while (i == arrlenu(browser.events))
            receive();
        const cJSON *event = browser.events[i];
        if (text_equal(text_at(event, "method"), method) &&
            (!state || text_equal(text_at(event, "params.state"), state)))
            return json_at(event, "params");
    }
}

static void stop(void) {
    browser.session = NULL;
    send_command("Browser.close", "");
    shutdown(fileno(browser.replies), SHUT_WR);
    while (fgetc(browser.replies) != EOF)
        continue;
    if (ferror(browser.replies))
        kill(browser.process, SIGKILL);
    waitpid(browser.process, NULL, 0);
    fclose(browser.replies);
    arrfree(browser.events);
}

static void spawn(void) {
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_SECONDS, 0}, sizeof(struct timeval));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], COMMAND_FD);
    posix_spawn_file_actions_adddup2(&actions, ends[1], REPLY_FD);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch_path("browser.log"), O_WRONLY | O_CREAT,
                                     DEFFILEMODE);
    // Without the back-forward cache, Back loads a page again, as it does for a reader's file.
    char *words[] = {"sh", "-c",
                     "exec chromium --headless --no-sandbox --disable-gpu --remote-debugging-pipe "
                     "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --no-proxy-server "
                     "--disable-back-forward-cache --disable-smooth-scrolling --user-data-dir=\"$SCRATCH/profile\" "
                     "about:blank >&2",
                     NULL};
    assert_int_equal(posix_spawnp(&browser.process, "sh", &actions, NULL, words, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    browser.replies = fdopen(ends[0], "r");
    atexit(stop);
}

// Each page gets a tab of its own, so that it inherits no history, focus or gesture.
static void open_tab(void) {
    static const char *tab;
    browser.session = NULL;
    const char *previous = tab;
    tab = text_at(call("Target.createTarget", "\"url\":\"about:blank\""), "targetId");
    if (previous)
        call("Target.closeTarget", textf("\"targetId\":\"%s\"", previous));
    browser.session =
        text_at(call("Target.attachToTarget", textf("\"targetId\":\"%s\",\"flatten\":true", tab)), "sessionId");
    call("Page.enable", "");
    call("Runtime.enable", "");
    call("Log.enable", "");
    call("Emulation.setFocusEmulationEnabled", "\"enabled\":true");
    call("Page.addScriptToEvaluateOnNewDocument", textf("\"source\":%s", as_json(file_text("tests/report/probe.js"))));
}

static void load(const char *method, const char *parameters) {
    arrfree(browser.events);
    call(method, parameters);
    await_event("Page.loadEventFired", NULL);
    page_value("painted()");
}

static void navigate(const char *path) {
    load("Page.navigate", textf("\"url\":%s", as_json(textf("file://%s", path))));
}

void browser_open(const char *name, Screen screen) {
    if (!browser.process)
        spawn();
    open_tab();
    call("Emulation.setDeviceMetricsOverride",
         screen == PHONE ? "\"width\":375,\"height\":700,\"deviceScaleFactor\":1,\"mobile\":true"
                         : "\"width\":1400,\"height\":900,\"deviceScaleFactor\":1,\"mobile\":false");
    call("Emulation.setTouchEmulationEnabled", screen == PHONE ? "\"enabled\":true" : "\"enabled\":false");
    navigate(scratch_path(name));
    assert_page("performance.getEntriesByType('resource').length === 0");
}

void browser_leave_and_return(void) {
    const cJSON *history = call("Page.getNavigationHistory", "");
    double here = number_at(history, textf("entries.%.0f.id", number_at(history, "currentIndex")));
    navigate(scratch_file("elsewhere.html", "<!DOCTYPE html><p>Elsewhere"));
    load("Page.navigateToHistoryEntry", textf("\"entryId\":%.0f", here));
}

const cJSON *page_value(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *script = NULL;
    assert_true(vasprintf(&script, format, arguments) >= 0);
    va_end(arguments);
    const char *parameters = textf("\"expression\":%s,\"awaitPromise\":true,\"returnByValue\":true", as_json(script));
    free(script);
    return json_at(call("Runtime.evaluate", parameters), "result.value");
}

double page_number(const char *script) {
    return number_at(page_value("[%s]", script), "0");
}

const char *page_text(const char *script) {
    return text_at(page_value("[%s]", script), "0");
}

static Point point_of(const char *place) {
    const cJSON *point = page_value("(async () => reach(%s))()", place);
    return (Point){number_at(point, "x"), number_at(point, "y")};
}

static void send_mouse(const char *type, Point at, const char *more) {
    browser.mouse = at;
    call("Input.dispatchMouseEvent", textf("\"type\":\"%s\",\"x\":%f,\"y\":%f%s", type, at.x, at.y, more));
}

static void send_button(const char *type, int count) {
    send_mouse(type, browser.mouse, textf(",\"button\":\"left\",\"clickCount\":%d", count));
}

void mouse_move(const char *place) {
    send_mouse("mouseMoved", point_of(place), "");
}

void mouse_nudge(double pixels) {
    page_value("painted()");
    send_mouse("mouseMoved", (Point){browser.mouse.x + pixels, browser.mouse.y}, "");
}

void mouse_click(const char *place, int times) {
    mouse_move(place);
    for (int count = 1; count <= times; count++) {
        send_button("mousePressed", count);
        send_button("mouseReleased", count);
    }
}

void mouse_drag(const char *from, const char *to) {
    mouse_move(from);
    send_button("mousePressed", 1);
    send_mouse("mouseMoved", point_of(to), ",\"button\":\"left\"");
    send_button("mouseReleased", 1);
}

// A gesture's events are sent without waiting and carry their own times, so a slow machine cannot make it a long press.
static void send_touch(const char *type, const Point *at, double seconds) {
    const char *finger = at ? textf("{\"x\":%f,\"y\":%f}", at->x, at->y) : "";
    send_command("Input.dispatchTouchEvent",
                 textf("\"type\":\"%s\",\"touchPoints\":[%s],\"timestamp\":%f", type, finger, seconds));
}

void touch_tap(const char *place) {
    Point at = point_of(place);
    double now = page_number("(expectEvent('click'), Date.now() / 1000)");
    send_touch("touchStart", &at, now);
    send_touch("touchEnd", NULL, now);
    page_value("expectedEvent");
}

// The finger rests before it lifts, or the page would glide on.
void touch_swipe(const char *place, double right, double down) {
    Point from = point_of(place);
    double start = page_number("(expectEvent('touchend'), Date.now() / 1000)") - 1;
    for (int step = 0; step <= SWIPE_STEPS; step++) {
        Point at = {from.x + right * step / SWIPE_STEPS, from.y + down * step / SWIPE_STEPS};
        send_touch(step ? "touchMove" : "touchStart", &at, start + 0.02 * step);
    }
    send_touch("touchEnd", NULL, start + 1);
    page_value("expectedEvent.then(painted)");
}

void key_press(const char *key) {
    // What the browser itself does with a key follows from its code and its text.
    const char *more = text_equal(key, "Enter")       ? ",\"windowsVirtualKeyCode\":13,\"text\":\"\\r\""
                       : text_equal(key, "Tab")       ? ",\"windowsVirtualKeyCode\":9"
                       : text_equal(key, "ArrowDown") ? ",\"windowsVirtualKeyCode\":40"
                                                      : "";
    call("Input.dispatchKeyEvent", textf("\"type\":\"keyDown\",\"key\":\"%s\"%s", key, more));
    call("Input.dispatchKeyEvent", textf("\"type\":\"keyUp\",\"key\":\"%s\"", key));
}

const char *browser_download(const char *place) {
    call("Browser.setDownloadBehavior",
         textf("\"behavior\":\"allowAndName\",\"eventsEnabled\":true,\"downloadPath\":%s",
               as_json(scratch_path("downloads"))));
    arrfree(browser.events);
    mouse_click(place, 1);
    return scratch_path(textf("downloads/%s", text_at(await_event("Browser.downloadProgress", "completed"), "guid")));
}
