// What `tests/classes/host.rs` calls, and what it can reach of the written classes.
#include "host.h"

#include "array_sum.h"
#include "blur.h"
#include "filter.h"
#include "n_body.h"
#include "ray_tracer.h"
#include "tone_mapper.h"
#include "tour.h"

extern "C" Host* host_new(const char* name) {
    Host* written = make_written(name);
    return written ? written : make_random(name);
}
extern "C" void host_delete(Host* host) { delete host; }
extern "C" Bytes host_member(Host* host, const char* name, const size_t* size) { return host->members.at(name)(size); }
extern "C" void host_call(Host* host, const char* name, Arguments arguments) { host->methods.at(name)(arguments); }

Host* make_written(const std::string& name) {
    CLASS(ArraySum, METHOD(SumPositive) METHOD(SumFloats) METHOD(SumScaled)
          MEMBER(m_positive) MEMBER(m_seen) MEMBER(m_gain) MEMBER(m_sum) MEMBER(m_scaled))
    CLASS(Filter, METHOD(Run) MEMBER(m_high) MEMBER(m_rejected) MEMBER(m_largest) MEMBER(m_total) MEMBER(m_kept))
    CLASS(ToneMapper, METHOD(Run) MEMBER(m_key) MEMBER(m_exposure) MEMBER(m_darkest) MEMBER(m_brightest)
          MEMBER(m_colorSum) MEMBER(m_low) MEMBER(m_high) MEMBER(m_extremes))
    CLASS(Blur, METHOD(Run) MEMBER(m_weights) MEMBER(m_small) MEMBER(m_temp))
    CLASS(NBody, METHOD(Simulate) MEMBER(m_stepsTaken) MEMBER(m_topSpeed) MEMBER(m_particles))
    CLASS(RayTracer, METHOD(Render) MEMBER(m_width) MEMBER(m_height) MEMBER(m_spheres) MEMBER(m_masked))
    CLASS(Tour, METHOD(Run) METHOD(Box) MEMBER(m_enabled) MEMBER(m_sawNegative) MEMBER(m_odd) MEMBER(m_balance)
          MEMBER(constant) MEMBER(half) MEMBER(local))
    return nullptr;
}
