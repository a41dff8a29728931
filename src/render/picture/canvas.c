#include "render/picture/canvas.h"

#include <math.h>

void canvas_fill(Canvas *canvas, Color color, Box box) {
    if (box.width <= 0 || box.height <= 0) {
        return;
    }
    Patch *last = canvas->patches.count > 0 ? &VEC_LAST(&canvas->patches) : NULL;
    if (last && last->color == color && last->box.y == box.y && last->box.height == box.height &&
        fabs(last->box.x + last->box.width - box.x) < TOUCHING) {
        last->box.width = box.x + box.width - last->box.x;
    } else {
        VEC_PUSH(canvas->arena, &canvas->patches, (Patch){box, color});
    }
}
