// One headless Chromium, driven over its DevTools pipe, so that input is as real as a reader's.
// Scripts are JavaScript expressions in the page, which may use probe.js. A promise is waited for.
#pragma once

#include "support/testing.h"

typedef enum { DESKTOP, PHONE } Screen;

// Opens a file of the scratch folder. From then on, the test fails if the page logs or throws anything. Its content
// policy would log a request that it blocked.
void browser_open(const char *name, Screen screen);
// Goes to another page, and presses Back.
void browser_leave_and_return(void);

const cJSON *page_value(const char *format, ...) PRINTF_LIKE(1);
double page_number(const char *script);
const char *page_text(const char *script);
#define assert_page(script) assert_true(cJSON_IsTrue(page_value("Boolean(%s)", script)))

// A place is a script that gives an element, or {x, y} in the window.
void mouse_move(const char *place);
void mouse_nudge(double pixels);
void mouse_click(const char *place, int times);
void mouse_drag(const char *from, const char *to);
void touch_tap(const char *place);
void touch_swipe(const char *place, double right, double down);
// By its name in a keyboard event.
void key_press(const char *key);

// Clicks, and returns the path of the file that this downloads.
const char *browser_download(const char *place);
