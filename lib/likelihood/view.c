#include "likelihood/view.h"

#include "likelihood/shapes.h"

/* Far past any effect, and small enough to square. */
static float narrow(double value)
{
    return (float)clamp(value, -1e15, 1e15);
}

void migrad_view_init(struct view *view, const struct likelihood *model, const migrad_pose *pose,
                      const struct sight *sight)
{
    const migrad_space *space = model->space;
    const double range = model->model.range, per_range = 1 / range;
    const struct profile profile = migrad_shape_profile(model, pose->position_error);
    *view = (struct view){
        model,
        pose,
        model->is_blocked ? sight : NULL,
        .shape = profile.shape,
        .blur = narrow(profile.blur * square(per_range)),
        .rate = narrow(profile.rate * range * (profile.shape == MIGRAD_GAUSSIAN ? range : 1)),
        .floor = (float)model->model.floor,
        .height = (float)(profile.height * model_height(&model->model)),
        .exposure = 1};
    for (int axis = 0; axis < 3; axis++) {
        view->origin[axis] = lattice_step(space, axis, pose->position[axis]);
        view->unit[axis] = narrow(space->unit[axis] * per_range);
        view->rest[axis] =
            narrow((lattice_coordinate(space, axis, view->origin[axis]) - pose->position[axis]) *
                   per_range);
    }
    if (view->sight) {
        view->depth_unit = narrow(sight->unit * per_range);
        for (int axis = 0; axis < 2; axis++)
            view->from_eye[axis] = narrow((pose->position[axis] - sight->from[axis]) * per_range);
    }
    if (model->is_camera) {
        const struct camera camera = migrad_shape_camera(model, pose);
        for (int axis = 0; axis < 3; axis++)
            view->axis[axis] = (float)camera.axis[axis];
        view->rise = camera.is_level ? 0 : 1;
        view->edge = (float)camera.edge;
        view->edge_rate = narrow(camera.rate);
    }
}
