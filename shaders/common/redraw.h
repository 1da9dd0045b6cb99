// The two ends of PhysicalPage.priority. An invalidated page with any other value competes for the budget.
#ifndef COMMON_REDRAW_H
#define COMMON_REDRAW_H

#define REDRAW_NOW 0u
#define REDRAW_LATER 0xffffffffu

#endif
