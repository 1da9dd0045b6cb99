#include "run/pictures.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <stb/stb_image_write.h>

typedef struct {
    const int64_t *frames;
    size_t count;
    PicturePair *pairs;
    PictureRequest request;
} WantedPictures;

static void append(void *stream, void *data, int size) {
    fwrite(data, 1, (size_t)size, stream);
}

Bytes picture_png(const Picture *picture) {
    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_text_stream(&data, &size);
    stbi_write_png_to_func(append, stream, (int)picture->width, (int)picture->height, (int)picture->channels,
                           picture->bytes, 0);
    fclose(stream);
    return (Bytes){(uint8_t *)data, size};
}

static bool keep_picture(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)configuration, (void)error;
    const WantedPictures *wanted = context;
    for (size_t i = 0; i < wanted->count && result->picture; i++)
        if (wanted->frames[i] == result->stats.frame)
            wanted->pairs[i] = (PicturePair){picture_png(result->picture), picture_png(result->second_picture)};
    return true;
}

static bool is_wanted(void *context, int64_t frame) {
    return picture_depends_on(&((const WantedPictures *)context)->request, frame);
}

bool pictures_render(ReplayPlan plan, const int64_t *frames, size_t count, PicturePair *pairs, Error *error) {
    FrameRange *ranges = NEW_ARRAY(FrameRange, count);
    int64_t last = -1;
    for (size_t i = 0; i < count; i++) {
        ranges[i] = (FrameRange){frames[i], frames[i], 1};
        last = MAX(last, frames[i]);
        pairs[i] = (PicturePair){0};
    }
    plan.configuration_count = 1;
    plan.outputs =
        (Outputs){.picture = {PICTURE_LIT, .ranges = ranges, .range_count = count}, .second_mode = PICTURE_CAUSE};
    plan.observer = (Observer){&(WantedPictures){frames, count, pairs, plan.outputs.picture}, .on_frame = keep_picture,
                               .is_wanted = is_wanted};
    Replay *replay = replay_open(&plan, error);
    bool ok = replay ? replay_play(replay, last, (ReplayWatcher){0}, error) : interrupt_requested();
    replay_close(replay);
    free(ranges);
    return ok;
}

void picture_legend_write_json(uint32_t mode, JsonWriter *json) {
    json_begin_object(json, "legend");
    Legend legend = picture_legend(mode);
    for (uint32_t i = 0; i < legend.count; i++)
        json_write_colour(json, legend.meanings[i], legend.colours[i]);
    json_end_object(json);
}
