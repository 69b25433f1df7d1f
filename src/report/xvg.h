#pragma once

namespace octomd {

/// What comes before the legends of an .xvg file. It makes room for them beside the plot.
inline constexpr const char* xvg_legend_box =
    "@ view 0.15, 0.15, 0.75, 0.85\n@ legend on\n@ legend box on\n@ legend loctype view\n@ legend 0.78, 0.8\n"
    "@ legend length 2\n";

}  // namespace octomd
