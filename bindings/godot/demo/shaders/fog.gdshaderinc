global uniform sampler2D fog_texture : filter_linear, repeat_disable;
global uniform vec2 map_size;

// 1 in sight, a half where explored, and 0 where hidden.
float sight_at(vec2 place) {
	vec2 a = vec2(0.65, 0.3);
	vec2 b = vec2(-0.3, 0.65);
	float sum = texture(fog_texture, (place + a) / map_size).r + texture(fog_texture, (place - a) / map_size).r
			+ texture(fog_texture, (place + b) / map_size).r + texture(fog_texture, (place - b) / map_size).r;
	// The forest around the map fades into the dark.
	vec2 outside = max(max(-place, place - map_size), 0.0);
	return sum * 0.25 * (1.0 - smoothstep(0.0, 9.0, length(outside)));
}

vec3 fogged(vec3 color, float sight) {
	vec3 grey = vec3(dot(color, vec3(0.3, 0.5, 0.2))) * vec3(0.8, 0.92, 1.15);
	return mix(grey, color, 0.4 + 0.6 * sight * sight) * mix(0.36, 1.0, sight);
}
