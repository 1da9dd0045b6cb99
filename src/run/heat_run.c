#include "run/heat_run.h"

#include "base/memory.h"
#include "base/output_file.h"
#include "run/pictures.h"

enum { LONGEST_SIDE = 1024, PATH_RADIUS = 1 };

typedef struct {
    Picture picture;
    uint32_t cell_pixels;
} Canvas;

static void paint(Picture *picture, int64_t x, int64_t y, uint32_t colour) {
    if (x < 0 || y < 0 || x >= picture->width || y >= picture->height)
        return;
    for (int channel = 0; channel < 3; channel++)
        picture->bytes[(y * picture->width + x) * 3 + channel] = (uint8_t)(colour >> (16 - 8 * channel));
}

static void paint_path(void *context, double x, double z) {
    Canvas *canvas = context;
    for (int down = -PATH_RADIUS; down <= PATH_RADIUS; down++)
        for (int across = -PATH_RADIUS; across <= PATH_RADIUS; across++)
            paint(&canvas->picture, (int64_t)(x * canvas->cell_pixels) + across,
                  (int64_t)(z * canvas->cell_pixels) + down, HEAT_PATH_COLOUR);
}

static Canvas paint_map(const HeatMap *heat) {
    uint32_t scale = LONGEST_SIDE / MAX(heat->columns, heat->rows);
    Canvas canvas = {{heat->columns * scale, heat->rows * scale, .channels = 3}, scale};
    Picture *picture = &canvas.picture;
    picture->bytes = NEW_ARRAY(uint8_t, (size_t)picture->width * picture->height * 3);
    for (uint32_t y = 0; y < picture->height; y++)
        for (uint32_t x = 0; x < picture->width; x++)
            paint(picture, x, y,
                  heat_colours[heat_shade(heat->cells[y / scale * heat->columns + x / scale].picoseconds, heat->most)]);
    heat_map_walk_path(heat, scale, paint_path, &canvas);
    return canvas;
}

bool heat_run(HeatRun *run, Session *session, Error *error) {
    if (!output_check(run->output, error) || !explain_run(&run->explain, session, error))
        return false;
    const HeatMap *heat = &run->explain.explanation.heat;
    if (!heat->cells)
        return fail_input(error, "there is nothing to map: no frame has a camera");
    Canvas canvas = paint_map(heat);
    run->width = canvas.picture.width;
    run->height = canvas.picture.height;
    run->metres_per_pixel = heat->cell_size / canvas.cell_pixels;
    Bytes png = picture_png(&canvas.picture);
    bool ok = output_save(run->output, png.data, png.size, error);
    free(png.data);
    free(canvas.picture.bytes);
    return ok;
}
