struct Motion {
    vec3 velocity;
    int bounces;
};

struct Particle {
    vec3 position;
    float mass;
    Motion motion;
    float history[2];
};
