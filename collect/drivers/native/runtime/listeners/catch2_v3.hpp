// What catch2.hpp needs to know of Catch2 3.
namespace culprit_marks {

typedef ::Catch::EventListenerBase catch2_base;

template <class Listener> struct catch2_registrar : ::Catch::ListenerRegistrar<Listener> {
    catch2_registrar() : ::Catch::ListenerRegistrar<Listener>("culprit") {}
};

} // namespace culprit_marks
