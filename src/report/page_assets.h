#pragma once

// The build makes these from the installed dygraphs, and from health_page.js and health_page.css.
// Without dygraphs, there are no scripts.
namespace octomd::page_assets {

extern const char* const scripts;
extern const char* const styles;
extern const char* const licence;

}  // namespace octomd::page_assets
