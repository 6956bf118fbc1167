#ifndef FILTER_H
#define FILTER_H
#include <cstdint>
#include <vector>

struct Entry {
    uint32_t index;
    int32_t value;
};

/// Keeps the values that lie in a range, and then measures them.
class Filter {
public:
    Filter();
    virtual ~Filter() = default;

    virtual void Run(const int32_t* values, uint32_t n);

    int32_t m_low, m_high;
    uint32_t m_rejected;
    int32_t m_largest;
    int64_t m_total;
    std::vector<Entry> m_kept;

protected:
    virtual void kernel1D_Select(const int32_t* values, uint32_t n);
    virtual void kernel1D_Measure();

private:
    bool Accepts(int32_t value) const { return m_low <= value && value < m_high; }
};

#endif
