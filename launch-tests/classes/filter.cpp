#include "filter.h"

#include <algorithm>

Filter::Filter() : m_low(-100), m_high(400), m_rejected(0), m_largest(0), m_total(0) {}

void Filter::Run(const int32_t* values, uint32_t n) {
    kernel1D_Select(values, n);
    if (!m_kept.empty()) kernel1D_Measure();
}

void Filter::kernel1D_Select(const int32_t* values, uint32_t n) {
    m_kept.resize(0);
    m_rejected = 0;
    for (uint32_t i = 0; i < n; i++) {
        if (!Accepts(values[i])) {
            ++m_rejected;
            continue;
        }
        Entry entry = {i, values[i]};
        m_kept.push_back(entry);
    }
}

void Filter::kernel1D_Measure() {
    int64_t total = 0;
    m_largest = m_low;
    for (size_t i = 0; i < m_kept.size(); i++) {
        total = total + m_kept[i].value;
        m_largest = std::max(m_largest, m_kept[i].value);
    }
    m_total = total;
}
