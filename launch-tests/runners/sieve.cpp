#include <vector>

typedef unsigned uint;

/// Keeps the large numbers.
class Sieve {
public:
    void Keep(const uint* in, uint n) { kernel1D_Keep(in, n); }
    void Sum() { kernel1D_Sum(m_kept.size()); }
    void Look(uint tid, uint* out) {
        uint value;
        kernel_Load(tid, &value);
        kernel_Store(tid, &value, out);
    }

    void kernel1D_Keep(const uint* in, uint n) {
        for (uint i = 0; i < n; i++)
            if (in[i] >= m_least) m_kept.push_back(in[i]);
    }
    void kernel1D_Sum(uint n) {
        m_sum = 0;
        for (uint i = 0; i < n; i++) m_sum += m_kept[i];
    }
    void kernel_Load(uint tid, uint* value) { *value = tid < m_table.size() ? m_table[tid] : m_least; }
    void kernel_Store(uint tid, const uint* value, uint* out) { out[tid] = *value; }

    uint m_least = 3, m_sum = 0;
    std::vector<uint> m_kept, m_table;
};
