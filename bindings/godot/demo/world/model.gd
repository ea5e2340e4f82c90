class_name Model
extends RefCounted
## Builds a low-polygon mesh from simple solids. A model is about one unit wide and faces +X.

## A part of this color takes that of its player.
const PLAYER := Color(1, 1, 1, 0)

var _surface := SurfaceTool.new()


func _init() -> void:
	_surface.begin(Mesh.PRIMITIVE_TRIANGLES)


## Each solid is given by its centre, its size and a turn about the Z axis in degrees.
func box(at: Vector3, size: Vector3, color: Color, tilt := 0.0) -> void:
	_add(BoxMesh.new(), at, size, color, tilt)


func roof(at: Vector3, size: Vector3, color: Color) -> void:
	_add(PrismMesh.new(), at, size, color, 0.0)


func ball(at: Vector3, size: Vector3, color: Color, tilt := 0.0) -> void:
	var sphere := SphereMesh.new()
	sphere.radial_segments = 7
	sphere.rings = 3
	_add(sphere, at, size, color, tilt)


## `taper` is the width of the top as a share of that of the bottom, so 0 gives a cone.
func post(at: Vector3, size: Vector3, color: Color, taper := 1.0, tilt := 0.0) -> void:
	var cylinder := CylinderMesh.new()
	cylinder.top_radius = 0.5 * taper
	cylinder.height = 1.0
	cylinder.radial_segments = 7
	cylinder.rings = 0
	_add(cylinder, at, size, color, tilt)


func finish() -> ArrayMesh:
	return _surface.commit()


func _add(solid: Mesh, at: Vector3, size: Vector3, color: Color, tilt: float) -> void:
	var basis := Basis(Vector3.BACK, deg_to_rad(tilt)) * Basis.from_scale(size)
	var corners := Transform3D(basis, at) * solid.get_faces()
	_surface.set_uv(Vector2(color.r, color.g))
	_surface.set_uv2(Vector2(color.b, 1.0 - color.a))
	for first in range(0, corners.size(), 3):
		_surface.set_normal(Plane(corners[first], corners[first + 1], corners[first + 2]).normal)
		for corner in 3:
			_surface.add_vertex(corners[first + corner])
